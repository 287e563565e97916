import { get, thePlayer } from "../../lib/api.js";
import { SHARES_NEAR_ONE, chart } from "../../lib/chart.js";
import { columns } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const INDICES = [
  ["efficiency", "XP a minute"],
  ["success", "of tasks", SHARES_NEAR_ONE],
  ["adjusted_efficiency", "XP a minute × success"],
  ["busyness", "tasks a minute"],
];

export default {
  title: "Performance by level",
  help: "This player against the median of their class, and of everyone on the server, at each level.",
  needs: "Send tasks with `level`, and with `xp`, `outcome` and `class`.",
  load: () => get("/player/levels", thePlayer()),
  draw(levels) {
    const values = (field) => levels.map((level) => level[field]);
    const charts = INDICES.filter(([index]) => values(index).some(Boolean)).map(([index, unit, axis]) => chart({
      title: format.words(index), unit, x: values("level"), xName: "Level", heading: (level) => `Level ${level}`,
      height: 170, ...axis,
      series: [
        { name: "Player", values: values(index) },
        { name: "Class", values: values(`${index}_class`), color: "teal", dashed: true },
        { name: "Everyone", values: values(`${index}_all`), color: "muted", dashed: true },
      ],
    }));
    return charts.length > 0 && columns(charts);
  },
};
