// A person's churn risk, as their own page and their characters' pages show it.

import { get, status, thePerson } from "./api.js";
import { chart } from "./chart.js";
import { el } from "./dom.js";
import { isGone, part } from "./figures.js";
import * as format from "./format.js";

export const RETURNED = "Has played since this score";
export const hasReturned = (who) => Date.parse(who.risk_at) < Date.parse(who.person_last_seen ?? who.last_seen);

export function riskFigure(who) {
  const horizon = format.plural(status.horizon_days, "day");
  if (isGone(who)) return ["Churn risk", "Gone", `Cancelled, or away for ${horizon}`];
  if (who.risk == null) return ["Churn risk", format.risk(null), "Not scored yet"];
  return ["Churn risk", format.risk(who.risk), hasReturned(who) ? RETURNED : `Of staying away for ${horizon}`];
}

export const riskPanel = {
  title: "Churn risk",
  help: "The person's, over all their characters. Scored after each session, and daily while they are away. Point at a score for its reasons.",
  needs: "They have not been scored yet. That happens when a session ends.",
  model: "churn",
  span: 8,
  // A character has no person until the people stage has heard of it.
  load: () => get("/person/risk", thePerson()).catch((error) => (error.cause === 404 ? [] : Promise.reject(error))),
  draw(newestFirst) {
    const scores = newestFirst.toReversed();
    const last = scores.at(-1);
    return last && [
      chart({
        unit: `chance of ${format.plural(last.horizon_days, "day")} without play`, height: 190,
        scale: "time", x: scores.map((score) => Date.parse(score.at)), label: format.date, heading: format.time,
        value: format.percent, max: 1, detail: (at) => scores[at].reasons.join("; "),
        series: [
          { name: "Risk", type: "area", values: scores.map((score) => score.risk) },
          { name: "After a session", type: "dots", values: scores.map((score) => (score.trigger === "session_end" ? score.risk : null)) },
        ],
      }),
      last.reasons.length > 0 && part(`Why, as of ${format.time(last.at)}`,
        el("ul.reasons", last.reasons.map((reason) => el("li", format.words(reason))))),
    ];
  },
};
