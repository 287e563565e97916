import { get } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { badge, note, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const VERDICTS = {
  too_few: ["Too few yet", "muted"],
  ratio_mismatch: ["Arms out of ratio", "bad"],
  unclear: ["No clear difference", "muted"],
  more_return: ["More return", "good"],
  fewer_return: ["Fewer return", "bad"],
};

const points = (share) => format.signed(share * 100);
const signedMoney = (sum) => `${sum > 0 ? "+" : ""}${format.money(sum)}`;
const lines = (first, second) => [el("div", first), el("div.help", second)];
const arms = (effect, name, show) => lines(show(effect.treated[name]), `held out ${show(effect.held_out[name])}`);
const difference = (found, show, unit = "") =>
  found && lines(show(found.estimate) + unit, `${show(found.low)} to ${show(found.high)}`);

export default {
  title: "Measured effects",
  help: "Treated against held out, from each person's first alert, with 95% intervals. It covers all servers and dates.",
  needs: "Without a control nothing is measured. Give a rule a `holdout`, such as `0.2`.",
  span: 12,
  load: () => get("/experiments"),
  draw: ({ delivered, lift, experiments }) => experiments.length > 0 && el("div.stack",
    !delivered && note("No alert in this store was delivered, so this is an A/A test: any difference is chance."),
    table(experiments, [
      ["Experiment", (effect) => lines(format.words(effect.rule),
        `Since ${format.date(effect.started)}, over ${format.plural(effect.window_days, "day")}`)],
      ["People", (effect) => arms(effect, "measured", format.count), "number"],
      ["Returned", (effect) => arms(effect, "return_rate", format.percent), "number"],
      ["Difference", (effect) => difference(effect.return_rate, points, " points"), "number"],
      ["Revenue each", (effect) => arms(effect, "revenue", format.money), "number"],
      ["Difference", (effect) => difference(effect.revenue, signedMoney), "number"],
      ["Verdict", (effect) => lines(badge(...(delivered ? VERDICTS[effect.verdict] : ["A/A test"])), effect.more_needed
        ? `${format.count(effect.more_needed)} more to find ${points(lift)} points` : "Enough are enrolled")],
    ])),
};
