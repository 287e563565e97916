// Players who could join a group, as "Who to invite" and a line-up's candidates show them.

import { get, has } from "./api.js";
import { chosen, segments } from "./controls.js";
import { el } from "./dom.js";
import { badge, empty, filled, note, playerLink, table } from "./figures.js";
import * as format from "./format.js";
import { lines } from "./thin-data.js";

const OBSTACLES = { gone: "Gone", flagged: "Flagged", away: "Not seen lately", level: "Far in level", "same person": "A member's other character" };

function outcomes() {
  const both = [["efficiency", "Efficiency"], ["success", "Success"]];
  return has("xp") ? both.slice(0, has("outcome") ? 2 : 1) : both.slice(1);
}

export const outcomeChoice = () => outcomes().length > 1 && segments("raise", "Outcome", outcomes());

export const ranked = (group) => get("/groups/candidates", { ...group, outcome: chosen("raise", outcomes()) });

export const lowers = (row) => row.member_gain != null && row.member_gain <= 0;

export const nobodyAvailable = () => empty("Nobody else is available",
  "Everyone else on this server is gone, flagged, far from them in level, not seen in the last 7 days, or a member's other character.");

/** `last` is a further column, such as a button. */
export function candidateTable({ outcome, size }, rows, last) {
  const bySuccess = outcome === "success";
  const shown = bySuccess ? format.finePercent : (total) => format.number(total / size);
  const amount = (gain) => (bySuccess ? `${format.fixed(2)(100 * gain)} pts` : format.number(gain));
  const who = (row) => lines(false, [playerLink(row), row.obstacle && [" ", badge(OBSTACLES[row.obstacle], "warn")]],
    row.level == null ? row.class && `Class ${row.class}` : `Level ${format.count(row.level)} ${row.class ?? ""}`);
  const onBaseline = rows.some((row) => row.serving === "baseline");
  return [
    onBaseline && note("The model doesn't beat the mean of all groups, so it can't tell who would help. Those who know most members come first, then the nearest in level."),
    table(rows, filled(rows, [
      ["Character", who],
      ["Knows", (row) => (rows.some((one) => one.knows) ? format.count(row.knows) : null), "number"],
      [bySuccess ? "Success" : "XP a minute each", (row) => (row.serving === "model"
        ? lines(false, shown(row.predicted), row.low != null && `${shown(row.low)} to ${shown(row.high)}`) : null), "number"],
      ["Gain", (row) => (row.member_gain == null ? null
        : el(`span.${lowers(row) ? "bad" : "good"}`, lowers(row) ? "" : "+", amount(row.member_gain))), "number"],
      ...(last ? [last] : []),
    ])),
  ];
}

export const invitations = (whose, spec) => ({
  title: "Who to invite",
  fields: ["group", ["xp", "outcome"]],
  needs: "Send group tasks with `xp` or `outcome`.",
  controls: outcomeChoice,
  load: () => ranked(whose()),
  draw(ranking) {
    if (!has("xp") && !has("outcome")) return null;
    if (!ranking.tried) return nobodyAvailable();
    if (ranking.lacking) return empty("No prediction yet", ranking.lacking);
    const helpful = ranking.candidates.filter((row) => !lowers(row));
    return helpful.length > 0 ? candidateTable(ranking, helpful) : empty(`Nobody would raise their ${ranking.outcome}`,
      `The members are predicted to do better as they are than with any of the ${format.plural(ranking.tried, "player")} tried.`);
  },
  ...spec,
});
