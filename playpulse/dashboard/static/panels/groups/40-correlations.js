import { choice, get } from "../../lib/api.js";
import { filled, heat, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const INPUTS = {
  size: "Size", level_diversity: "Level diversity", class_diversity: "Class diversity",
  familiarity1: "Pairs who have met", familiarity2: "Familiarity",
};

export default {
  title: "What goes with doing well",
  help: "Correlation with the group's outcome, from −1 to 1, whatever days are chosen.",
  needs: "Send group tasks with `level` and `class`, and with `xp` or `outcome`.",
  span: 4,
  load: () => get("/groups/correlations", { server: choice("server") }),
  draw(rows) {
    const against = (outcome) => [format.words(outcome), (input) => {
      const value = rows.find((row) => row.input === input && row.outcome === outcome)?.correlation;
      return value == null ? null : heat(format.fixed(2)(value), Math.abs(value));
    }, "number"];
    const inputs = Object.keys(INPUTS);
    return rows.some((row) => row.correlation != null)
      && table(inputs, filled(inputs, [["Input", (input) => INPUTS[input]], against("efficiency"), against("success")]));
  },
};
