import { choice, filters, get } from "../../lib/api.js";
import { chart } from "../../lib/chart.js";
import { select } from "../../lib/controls.js";
import * as format from "../../lib/format.js";

export default {
  title: "Who takes part",
  help: "Of the players at each level, the share who did a task in each role. The class applies to all but the network.",
  needs: "Send tasks with `level`, `role` and `partner`.",
  load: () => get("/mentoring", { ...filters(), class: choice("class") }),
  controls: ({ classes }) => classes.length > 0
    && select("class", "Class", [["", "All classes"], ...classes.map((name) => [name, name])]),
  draw: ({ participation: levels }) => levels.length > 0 && chart({
    unit: "of players", x: levels.map((row) => row.level), xName: "Level", heading: (level) => `Level ${level}`,
    value: format.percent, detail: (at) => format.plural(levels[at].players, "player"),
    series: [
      { name: "Mentors", type: "area", values: levels.map((row) => row.mentor_share) },
      { name: "Apprentices", type: "area", values: levels.map((row) => row.apprentice_share) },
    ],
  }),
};
