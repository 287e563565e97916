import { filters, get, status } from "../../lib/api.js";
import { stats } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

export default {
  load: () => get("/retention", filters()),
  draw(summary) {
    const horizon = format.plural(status.horizon_days, "day");
    const scored = (text) => (summary.scored ? text : null);
    return stats(
      ["Still playing", format.count(summary.playing), `Seen in the last ${horizon}`],
      ["Expected to leave", scored(format.count(summary.expected_leavers)), `The sum of ${format.plural(summary.scored, "risk")}`],
      ["Spending at risk", scored(format.money(summary.spend_at_risk)), "30 days' spending, times risk"],
      ["Already gone", format.count(summary.gone), `Cancelled, or away for ${horizon}`],
    );
  },
};
