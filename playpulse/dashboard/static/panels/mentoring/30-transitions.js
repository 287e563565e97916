import { choice, filters, get } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { heat, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const SEGMENTS = ["neither", "mentor", "apprentice", "both"];

export default {
  title: "From one level to the next",
  help: "Each row's players, by their segment at the next level. In grey, the mean change in their XP a minute.",
  needs: "This needs players who completed two levels in a row, and tasks with a `role`.",
  span: 7,
  load: () => get("/mentoring", { ...filters(), class: choice("class") }),
  draw({ transitions }) {
    const from = (segment) => transitions.filter((row) => row.segment === segment);
    const total = (segment) => from(segment).reduce((sum, row) => sum + row.players, 0);
    const to = (next) => [`To ${next}`, (segment) => {
      const row = from(segment).find((one) => one.next_segment === next);
      const share = row?.players / total(segment);
      return row && heat([format.percent(share), el("small", format.signed(row.efficiency_change))], share * 0.6);
    }, "number"];
    return transitions.length > 0 && table(SEGMENTS.filter(total), [
      ["From", format.words], ["Levels", (segment) => format.count(total(segment)), "number"], ...SEGMENTS.map(to),
    ]);
  },
};
