import { get, theParty } from "../../lib/api.js";
import { SHARES_NEAR_ONE, chart } from "../../lib/chart.js";
import { columns } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

export default {
  title: "Predicted against actual",
  help: "Their latest tasks in order. The prediction knows only size, diversities and familiarity, not the task or the level.",
  needs: "Send group tasks with `xp` or `outcome`.",
  load: () => get("/party", theParty()),
  draw({ recent }) {
    const tasks = recent.toReversed();
    const draw = (outcome, unit, axis) => tasks.some((task) => task[outcome] != null) && chart({
      title: format.words(outcome), unit, x: tasks.map((task) => task.end), label: format.time, ...axis,
      detail: (at) => tasks[at].task,
      series: [
        { name: "Actual", type: "dots", values: tasks.map((task) => task[outcome]) },
        { name: "Predicted", color: "amber", values: tasks.map((task) => task[`${outcome}_all`]) },
      ],
    });
    const charts = [draw("efficiency", "XP a minute"), draw("success", "of members", SHARES_NEAR_ONE)].filter(Boolean);
    return charts.length > 0 && columns(charts);
  },
};
