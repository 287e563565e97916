import { get, thePlayer } from "../../lib/api.js";
import { filled, playerLink, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

export default {
  title: "Recommended mentors",
  help: "Recent players above their level, by how their apprentices fared in the last 30 days.",
  needs: "Nobody above their level has mentored lately. Mentoring is read from `role` and `partner`.",
  span: 6,
  load: () => get("/recommendations/mentors", thePlayer()),
  draw: (rows) => rows.length > 0 && table(rows, filled(rows, [
    ["Character", playerLink],
    ["Level", (row) => format.count(row.level), "number"],
    ["Apprentices", (row) => format.count(row.apprentices), "number"],
    ["Tasks", (row) => format.count(row.tasks), "number"],
    ["Success", (row) => format.finePercent(row.success), "number"],
    ["With them", (row) => (row.together ? format.count(row.together) : null), "number"],
  ])),
};
