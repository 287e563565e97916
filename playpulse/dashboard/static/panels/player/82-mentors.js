import { get, thePlayer } from "../../lib/api.js";
import { filled, note, playerLink, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { ENOUGH_TASKS, lines, rate } from "../../lib/thin-data.js";

const FEW_APPRENTICES = 3;
const thin = (row) => row.outcomes < ENOUGH_TASKS || row.apprentices < FEW_APPRENTICES;

const who = (row) => lines(false, playerLink(row), [
  row.level != null && `Level ${format.count(row.level)}`, row.together > 0 && `${format.plural(row.together, "task")} together`,
].filter(Boolean).join(" · "));

export default {
  title: "Recommended mentors",
  help: "Players still in the game and above their level, by how their apprentices fared in the last 30 days.",
  onlyWith: ["role"],
  needs: "Nobody above their level has mentored in the last 30 days, is still playing, and has apprentices who do about as well as usual.",
  span: 6,
  load: () => get("/recommendations/mentors", thePlayer()),
  draw: (rows) => rows.length > 0 && [
    table(rows, filled(rows, [
      ["Character", who],
      ["Apprentices", (row) => format.count(row.apprentices), "number"],
      ["Tasks", (row) => format.count(row.tasks), "number"],
      ["Success", (row) => rate(row.success, row.success_range, format.percent, thin(row)), "number"],
    ])),
    rows[0].usual != null && note(`All apprentices succeed at ${format.percent(rows[0].usual)} of their tasks. `
      + `A rate has its 95% interval, and is grey under ${FEW_APPRENTICES} apprentices or ${ENOUGH_TASKS} tasks.`),
  ],
};
