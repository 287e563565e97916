import { chart } from "../../lib/chart.js";
import { columns } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { NAMES, summary } from "../../lib/mentoring.js";
import { ENOUGH, between, measured } from "../../lib/thin-data.js";

const COLORS = { apprentice: "teal", mentor: "blue" };
const thin = (row) => row.players < ENOUGH;

export default {
  title: "Who takes part",
  help: `Of the players at each level, the share who did a task in each role. A level with under ${ENOUGH} players is a grey dot.`,
  fields: ["role", "level"],
  narrowedBy: ["class"],
  needs: "Send tasks with `level` and `role`.",
  load: summary,
  draw({ participation: levels, roles }) {
    const players = new Map(levels.map((row) => [row.level, row.players]));
    return levels.length > 0 && columns(roles.map((role) => chart({
      title: NAMES[role], unit: "of players", x: [...players.keys()], xName: "Level", value: format.percent,
      heading: (level) => `Level ${level}: ${format.plural(players.get(level), "player")}`,
      detail: (at) => thin(levels[at]) && `95% interval: ${between(levels[at][`${role}_range`], format.percent)}`,
      series: measured(levels, thin, { name: "Share", value: `${role}_share`, range: `${role}_range`, color: COLORS[role] }),
    })));
  },
};
