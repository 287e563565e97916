// The recommended tasks, as a panel for a player or a party. `whose` gives the `server`, and a `member` or a `party`.

import { choice, get, has } from "./api.js";
import { chosen, segments } from "./controls.js";
import { el } from "./dom.js";
import { empty, filled, note, table } from "./figures.js";
import * as format from "./format.js";
import { SEVERAL, rate } from "./thin-data.js";

// Each aim, with the fields of which it needs one.
const AIMS = [
  ["fast", "Level fast", ["xp"]], ["safe", "Play safe", ["outcome"]], ["challenge", "Be challenged", ["challenge", "outcome"]],
  ["together", "Play together", ["group"]], ["flow", "Return to flow", ["challenge", "outcome"]],
];
const aims = () => AIMS.filter(([, , fields]) => fields.some(has));

export const taskAdvice = (whose, help) => ({
  title: "Recommended tasks",
  help,
  onlyWith: ["task", ["xp", "outcome", "challenge", "group"]],
  controls: () => aims().length > 1 && segments("aim", "Aim", aims()),
  load: () => get("/recommendations/tasks", whose()),
  draw({ level, usual, aims: advised }) {
    const tasks = advised[chosen("aim", aims())];
    const when = `the last 30 days${level == null ? "" : `, near level ${format.count(level)}`}`;
    if (!tasks.length) return empty("Too few tries to go by", `In ${when}, no task that serves this aim had ten tries.`);
    const rows = [...tasks, usual];
    const thin = (row) => row.players < SEVERAL;
    return [table(rows, filled(rows, [
      ["Task", (row) => row.task ?? el("span.muted", "All tasks")],
      ["Kind", (row) => row.kind],
      ["XP a minute each", (row) => rate(row.efficiency, null, format.number, thin(row)), "number"],
      ["Success", (row) => rate(row.success, row.success_range, format.finePercent, thin(row)), "number"],
      ["Challenge", (row) => format.number(row.challenge), "number"],
      ["In a group", (row) => (has("group") ? rate(row.grouped, null, format.percent, thin(row)) : null), "number"],
      ["Tries", (row) => format.count(row.tries), "number"],
      ["Players", (row) => format.count(row.players), "number"],
    ]), { chosen: (row) => row === usual }),
    note(`From ${when}. Rates from fewer than ${SEVERAL} players are grey.`)];
  },
});

export const playerAlone = () => ({ server: choice("server"), member: choice("player") });
