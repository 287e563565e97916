import { get, thePlayer } from "../../lib/api.js";
import { chart } from "../../lib/chart.js";
import * as format from "../../lib/format.js";
import { ENOUGH_TASKS, SEVERAL, measured } from "../../lib/thin-data.js";

export default {
  title: "Skill against challenge",
  help: `Above the band they take on harder tasks than their peers do, and below it easier ones. It is drawn where a level has ${SEVERAL} players.`,
  onlyWith: ["level"],
  fields: ["challenge"],
  needs: "It takes tasks of theirs with `level` and `challenge`.",
  span: 6,
  load: () => get("/player/levels", thePlayer()),
  draw: (levels) => levels.some((level) => level.gap != null) && chart({
    unit: "challenge less level", x: levels.map((level) => level.level), xName: "Level",
    heading: (level) => `Level ${level}`, value: format.signed,
    series: [
      ...measured(levels, (level) => level.tasks < ENOUGH_TASKS, { name: "Player", value: "gap" }),
      {
        name: "Middle 80% of players", type: "band", color: "teal",
        values: levels.map((level) => (level.gap_peers >= SEVERAL ? [level.gap_low, level.gap_high] : null)),
      },
    ],
  }),
};
