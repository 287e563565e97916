import { get } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { empty, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

export default {
  title: "Dead letters",
  help: "Records that could not be used, by cause. The table `dead_letters` keeps each one's bytes.",
  load: () => get("/health/dead-letters"),
  draw: (causes) => (causes.length ? table(causes, [
    ["Cause", (row) => format.words(row.cause)],
    ["Records", (row) => format.count(row.records), "number"],
    ["Newest", (row) => format.time(row.newest)],
    ["For example", (row) => [el("div", row.reason), el("div.help", row.origin)], "wrap"],
  ]) : empty("No record has been rejected")),
};
