import { filled, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { summary } from "../../lib/mentoring.js";
import { ENOUGH, correlation, rate } from "../../lib/thin-data.js";

export default {
  title: "Diversity of partners",
  help: "0 is a new partner each session, and less is the same ones. A stay is one player at one level. The correlation is with XP a minute, within each level and class that has ten such stays. Grey is thin, or could be chance.",
  fields: ["role", "level", "xp"],
  narrowedBy: ["class"],
  needs: "It takes complete levels with tasks that have a `role` and a `partner`.",
  load: summary,
  draw: ({ diversity }) => diversity.length > 0 && table(diversity, filled(diversity, [
    ["Role", (row) => format.words(row.role)],
    ["Partners by", (row) => row.diversity],
    ["Stays", (row) => format.count(row.players), "number"],
    ["Diversity", (row) => rate(row.mean_diversity, null, format.fixed(2), row.players < ENOUGH), "number"],
    ["Stays correlated", (row) => format.count(row.correlated || null), "number"],
    ["Correlation", (row) => correlation(row.correlation, row.correlated), "number"],
  ])),
};
