import { choice, filters, get } from "../../lib/api.js";
import { table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

export default {
  title: "Diversity of partners",
  help: "0 is a new partner each session, and less is the same ones. The correlation is with efficiency, over each level and class with ten such players.",
  needs: "Send tasks with `role`, `partner`, `partner_class` and `xp`.",
  span: 5,
  load: () => get("/mentoring", { ...filters(), class: choice("class") }),
  draw: ({ diversity }) => diversity.length > 0 && table(diversity, [
    ["Role", (row) => format.words(row.role)],
    ["Partners by", (row) => row.diversity],
    ["Diversity", (row) => format.fixed(2)(row.mean_diversity), "number"],
    ["Correlation", (row) => format.fixed(2)(row.correlation), "number"],
  ]),
};
