import { filters, get } from "../../lib/api.js";
import { filled, note, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { correlation } from "../../lib/thin-data.js";

const INPUTS = {
  size: "Size", level_diversity: "Level diversity", class_diversity: "Class diversity",
  familiarity1: "Pairs who have met", familiarity2: "Familiarity",
};

export default {
  title: "What goes with doing well",
  help: "Correlation with the group's outcome, from −1 to 1, whatever days are chosen. Grey could be chance.",
  fields: ["group", ["xp", "outcome"]],
  unfiltered: true,
  narrowedBy: ["server"],
  needs: "It takes group tasks that differ in their `xp` or `outcome`, and in their size, `level`, `class` or members.",
  span: 6,
  load: () => get("/groups/correlations", filters("server")),
  draw(all) {
    const rows = all.filter((row) => row.correlation != null && row.outcome !== "efficiency");
    const against = (heading, outcome) => [heading, (input) => {
      const row = rows.find((one) => one.input === input && one.outcome === outcome);
      return row && correlation(row.correlation, row.tasks);
    }, "number"];
    const inputs = Object.keys(INPUTS).filter((input) => rows.some((row) => row.input === input));
    const tasks = [...new Set([Math.min, Math.max].map((end) => end(...rows.map((row) => row.tasks))))];
    return rows.length > 0 && [
      table(inputs, filled(inputs, [
        ["Input", (input) => INPUTS[input]], against("XP a minute each", "relative_efficiency"), against("Success", "success"),
      ])),
      note(`From ${tasks.map(format.count).join(" to ")} tasks, with 95% intervals. XP a minute is taken against all groups at the same level.`),
    ];
  },
};
