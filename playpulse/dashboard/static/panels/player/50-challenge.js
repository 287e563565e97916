import { get, thePlayer } from "../../lib/api.js";
import { chart } from "../../lib/chart.js";
import * as format from "../../lib/format.js";

export default {
  title: "Skill against challenge",
  help: "Above the band they take on harder tasks than their peers do, and below it easier ones.",
  needs: "Send tasks with `level` and `challenge`.",
  span: 6,
  load: () => get("/player/levels", thePlayer()),
  draw: (levels) => levels.some((level) => level.gap != null) && chart({
    unit: "challenge less level", x: levels.map((level) => level.level), xName: "Level",
    heading: (level) => `Level ${level}`, value: format.signed,
    series: [
      { name: "Player", values: levels.map((level) => level.gap) },
      {
        name: "Middle 80% of players", type: "band", color: "teal",
        values: levels.map((level) => (level.gap_low == null ? null : [level.gap_low, level.gap_high])),
      },
    ],
  }),
};
