import { get, thePlayer } from "../../lib/api.js";
import { alertTable, empty } from "../../lib/figures.js";

export default {
  title: "Alerts",
  load: () => get("/player/alerts", thePlayer()),
  draw: (alerts) => (alerts.length ? alertTable(alerts, { named: false }) : empty("No rule has fired for this player")),
};
