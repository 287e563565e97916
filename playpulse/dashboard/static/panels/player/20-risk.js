import { get, thePlayer } from "../../lib/api.js";
import { chart } from "../../lib/chart.js";
import { el } from "../../lib/dom.js";
import { part } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

export default {
  title: "Churn risk",
  help: "Scored after each session, and daily while they are away. Point at a score for its reasons.",
  needs: "Scores begin once the model has warmed up. It needs only `ts` and `player`.",
  span: 8,
  load: () => get("/player/risk", thePlayer()),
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
