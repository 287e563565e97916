import { get, has, thePlayer } from "../../lib/api.js";
import { SHARES_NEAR_ONE, chart } from "../../lib/chart.js";
import { columns } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { ENOUGH_TASKS, SEVERAL, measured } from "../../lib/thin-data.js";

const INDICES = [
  ["efficiency", "XP a minute"],
  ["success", "of tasks", SHARES_NEAR_ONE],
  ["adjusted_efficiency", "XP a minute × success"],
  ["busyness", "tasks a minute"],
];

export default {
  title: "Performance by level",
  help: `This player against the median of their peers at each level. A level with under ${ENOUGH_TASKS} of their tasks is a grey dot, and a median needs ${SEVERAL} players.`,
  onlyWith: ["level"],
  needs: "They have done no task with a `level`.",
  load: () => get("/player/levels", thePlayer()),
  draw(levels) {
    const values = (field) => levels.map((level) => level[field]);
    const median = (field, count) => levels.map((level) => (level[count] >= SEVERAL ? level[field] : null));
    function heading(number) {
      const { tasks, peers } = levels.find((row) => row.level === number);
      return `Level ${number}: ${format.plural(tasks, "task")}, ${format.plural(peers ?? 0, "player")}`;
    }
    const charts = INDICES.filter(([index]) => values(index).some(Boolean)).map(([index, unit, axis]) => chart({
      title: format.words(index), unit, x: values("level"), xName: "Level", heading,
      height: 170, ...axis,
      series: [
        ...measured(levels, (level) => level.tasks < ENOUGH_TASKS, { name: "Player", value: index }),
        has("class") && { name: "Class", values: median(`${index}_class`, "class_peers"), color: "teal", dashed: true },
        { name: "Everyone", values: median(`${index}_all`, "peers"), color: "muted", dashed: true },
      ],
    }));
    return charts.length > 0 && columns(charts);
  },
};
