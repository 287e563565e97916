import { filters, get } from "../../lib/api.js";
import { SHARES_NEAR_ONE, chart } from "../../lib/chart.js";
import { columns, empty } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { ENOUGH_TASKS, SEVERAL, between, measured } from "../../lib/thin-data.js";

const thin = (row) => row.parties < SEVERAL || row.tasks < ENOUGH_TASKS;

export default {
  title: "Outcomes by group size",
  help: `Whatever days are chosen. Efficiency is XP a minute each, where 100% is all groups at the same levels. Solo play is at those levels, or on the same tasks. A size with under ${SEVERAL} parties or ${ENOUGH_TASKS} tasks is a grey dot.`,
  fields: ["group", ["xp", "outcome"]],
  unfiltered: true,
  narrowedBy: ["server"],
  needs: "Send tasks of two or more players with `xp` or `outcome`.",
  span: 6,
  load: () => get("/groups/sizes", filters("server")),
  draw(sizes) {
    const values = (field) => sizes.map((size) => size[field]);
    function heading(size) {
      const { tasks, parties } = sizes.find((row) => row.size === size);
      return `${size} members: ${format.plural(tasks, "task")} of ${format.count(parties)} ${parties === 1 ? "party" : "parties"}`;
    }
    const draw = (title, unit, value, alone, axis) => values(value).some((one) => one != null) && chart({
      title, unit, x: values("size"), xName: "Members", heading, ...axis,
      detail: (at) => thin(sizes[at]) && sizes[at][`${value}_range`] && `95% interval: ${between(sizes[at][`${value}_range`], axis.value)}`,
      series: [
        ...measured(sizes, thin, { name: "Group", value, range: `${value}_range` }),
        { name: "Solo", values: values(alone), color: "amber", dashed: true },
      ],
    });
    // A single size is the usual by definition, unless there is solo play to set beside it.
    const comparable = sizes.length > 1 || sizes[0]?.relative_solo != null;
    const charts = [
      comparable && draw("Efficiency", "of the usual", "relative_efficiency", "relative_solo", { value: format.percent }),
      draw("Success", "of members", "success", "solo_success", SHARES_NEAR_ONE),
    ].filter(Boolean);
    if (charts.length) return columns(charts);
    return sizes[0]?.member_efficiency != null
      && empty(`All groups have ${sizes[0].size} members`, `They earn ${format.number(sizes[0].member_efficiency)} XP a minute each.`);
  },
};
