import { filters, get } from "../../lib/api.js";
import { meter, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { ENOUGH, greyIfThin } from "../../lib/thin-data.js";

export default {
  title: "The commonest reasons",
  help: "Among those still playing with a risk of 50% or more. A range covers their own figures, and each person has up to three reasons.",
  needs: "Reasons appear once a person's risk reaches 50%.",
  model: "churn",
  span: 6,
  load: () => get("/retention", filters()),
  draw({ reasons, bands }) {
    const atRisk = bands.slice(bands.length / 2).reduce((sum, people) => sum + people, 0);
    const share = ({ players }) =>
      meter(players / atRisk, `${format.count(players)} of ${format.count(atRisk)}`, atRisk < ENOUGH ? "faint" : "blue");
    return reasons.length > 0 && table(reasons, [
      ["Reason", (row) => format.words(row.text), "wrap"],
      ["People", (row) => greyIfThin(share(row), atRisk), "number"],
    ]);
  },
};
