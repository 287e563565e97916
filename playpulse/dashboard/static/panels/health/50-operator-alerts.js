import { MAX_DAYS, filters, get, isLongLog } from "../../lib/api.js";
import { alertTable, empty } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

export default {
  title: "Operator alerts",
  help: "What concerns a whole server or the game, such as a feed that went silent.",
  span: 6,
  load: () => get("/alerts", { ...filters(), audience: "operator", days: MAX_DAYS }),
  draw: (alerts) => (alerts.length ? alertTable(alerts) : empty(`None has been raised${isLongLog() ? ` in the last ${format.count(MAX_DAYS)} days` : ""}`)),
};
