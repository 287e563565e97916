import { filled, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { amount, comparison, interval } from "../../lib/mentoring.js";
import { ENOUGH, lines } from "../../lib/thin-data.js";

const SEGMENTS = ["neither", "mentor", "apprentice", "both"];

export default {
  title: "From one level to the next",
  help: "Each row's steps, by the segment at the next level. Below is how their XP a minute grew, beside those with no role at either of the same two levels. Grey has under 20 players.",
  fields: ["role", "level"],
  narrowedBy: ["class"],
  needs: "It takes players who completed two levels in a row.",
  load: comparison,
  draw({ moves }) {
    const from = (segment) => moves.filter((move) => move.segment === segment);
    const total = (segment) => from(segment).reduce((sum, move) => sum + move.steps, 0);
    const to = (next) => [`To ${next}`, (segment) => {
      const move = from(segment).find((one) => one.next_segment === next);
      const growth = move?.efficiency;
      return move && lines(move.players < ENOUGH, format.percent(move.steps / total(segment)), format.plural(move.players, "player"),
        growth?.value != null && `${amount("efficiency", growth)} (${interval("efficiency", growth)})`);
    }, "number"];
    const rows = SEGMENTS.filter(total);
    return moves.length > 0 && table(rows, filled(rows, [
      ["From", format.words], ["Steps", (segment) => format.count(total(segment)), "number"], ...SEGMENTS.map(to),
    ]));
  },
};
