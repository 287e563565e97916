import { filters, get } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { badge, filled, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const TONES = { on: "good", shadow: "warn", off: "muted" };
const COUNTS = ["raised", "held_out", "shadow", "expired", "withheld", "delivered", "retrying", "undelivered"];

const about = (rule) => [
  el("div", format.words(rule.rule), rule.action && el("small", rule.action)),
  rule.trigger && el("div.help", [format.words(rule.trigger), rule.when].filter(Boolean).join(", when ")),
];

export default {
  title: "Rules and monitors",
  help: "A worker publishes the raised alerts, less those withheld in a backlog or by the kill switch. Deliveries count once for each webhook.",
  needs: "Rules appear with the first event.",
  span: 12,
  load: () => get("/rules", filters()),
  draw: (rules) => rules.length > 0 && table(rules, filled(rules, [
    ["Rule", about, "wrap"],
    ["Mode", (rule) => rule.mode && badge(format.words(rule.mode), TONES[rule.mode])],
    ["Holdout", (rule) => (rule.holdout ? format.percent(rule.holdout) : null), "number"],
    ...COUNTS.map((name) => [
      format.words(name), (rule) => (rule[name] || name === "raised" ? format.count(rule[name]) : null), "number",
    ]),
  ])),
};
