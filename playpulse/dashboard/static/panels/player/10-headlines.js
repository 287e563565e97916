import { get, status, thePlayer } from "../../lib/api.js";
import { isGone, nameThePage, stats } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const FLOW = { flow: "Tasks match their skill", boredom: "Tasks are too easy", anxiety: "Too hard, or failing often" };

export default {
  essential: true,
  load: () => get("/player", thePlayer()),
  draw(who) {
    nameThePage(who.name ?? who.player, [
      who.name && who.player, who.level != null && `Level ${who.level} ${who.class ?? ""}`, `Server ${who.server}`,
    ]);
    const apart = format.amounts(who.unconverted_spend);
    const horizon = format.plural(status.horizon_days, "day");
    return stats(
      isGone(who) ? ["Churn risk", "Gone", `Cancelled, or away for ${horizon}`]
        : ["Churn risk", format.risk(who.risk), who.risk == null ? "Not scored yet" : `Of staying away for ${horizon}`],
      ["Flow state", format.words(who.flow), FLOW[who.flow] ?? "Too few tasks to tell"],
      ["Last seen", who.online ? "Online" : format.ago(who.last_seen), format.time(who.last_seen)],
      ["Play time", format.duration(who.seconds), `In ${format.plural(who.sessions, "session")}`],
      ["Spent", format.money(who.spend), apart ? `Apart from ${apart}` : "Purchases less refunds"],
    );
  },
};
