import { get } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { badge, facts, filled, note, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const TONES = { ship: "good", stop: "bad", wait: "muted" };
const opened = new Map();

const points = (share) => format.signed(share * 100);
const signedMoney = (sum) => `${sum > 0 ? "+" : ""}${format.money(sum)}`;
const title = (rule) => (rule ? format.words(rule) : "All rules together");

/** It has a colour only where its interval leaves out zero. */
function difference(found, show) {
  const tone = found?.low > 0 ? "good" : found?.high < 0 ? "bad" : null;
  return found && [
    el(tone ? `strong.${tone}` : "span", show(found.estimate)),
    el("div.help", `${show(found.low)} to ${show(found.high)}`),
  ];
}

function arms(effect) {
  const variants = Object.entries(effect.variants);
  const rows = [...(variants.length ? variants : [["Treated", effect.treated]]), ...(effect.holdout ? [["Held out", effect.held_out]] : [])];
  return table(rows, filled(rows, [
    ["Arm", ([name]) => name],
    ["Enrolled", ([, arm]) => format.count(arm.enrolled), "number"],
    ["Window over", ([, arm]) => format.count(arm.measured), "number"],
    ["Returned", ([, arm]) => format.finePercent(arm.return_rate), "number"],
    ["Minutes each", ([, arm]) => format.fixed(1)(arm.play_minutes), "number"],
    ["Revenue each", ([, arm]) => format.money(arm.revenue), "number"],
  ]));
}

const outcomes = (of) => [["Return, points", "return_rate", points], ["Minutes each", "play_minutes", format.signed], ["Revenue each", "revenue", signedMoney]]
  .map(([heading, name, show]) => [heading, (row) => difference(of(row)[name], show), "number"]);
const pairName = ({ variant, against }) => `${variant ?? "Treated"} less ${against ?? "held out"}`;

function foldable(key, open, summary, ...content) {
  const ontoggle = (event) => opened.set(key, event.target.open);
  return el("details", { open: opened.get(key) ?? open, ontoggle }, el("summary", summary), el("div.stack", content));
}

const segmentName = ["Segment", (row) => [row.value, el("small", row.name)]];
const segmentSize = ["Enrolled", (row) => format.count(row.enrolled), "number"];

function bySegment({ experiment: id, segments, findings }, pair, at) {
  const rows = segments.filter((row) => row.comparisons[at].return_rate);
  return rows.length > 0 && foldable(`${id} ${at}`, findings.length > 0, `By segment: ${pairName(pair)}`,
    table(rows, filled(rows, [segmentName, ...outcomes((row) => row.comparisons[at]), segmentSize])),
    rows.length < segments.length && note(`Too few people so far in ${format.plural(segments.length - rows.length, "other segment")}.`));
}

function targeting(gain) {
  const rows = [["By the model", gain.model], ["At random", gain.random], ["Gain of targeting", gain]];
  return [el("h3", "Targeting by effect"), el("p", gain.text), table(rows, filled(rows, [
    ["Chosen", ([name]) => name],
    ...outcomes(([, row]) => row),
    ["Enrolled", ([, row]) => format.count(row.enrolled), "number"],
  ]))];
}

function settings(effect) {
  const { variants = {}, ...keys } = effect.settings;
  const offer = ({ action, payload, weight }) =>
    [action, Object.keys(payload).length && JSON.stringify(payload), weight !== 1 && `weight ${weight}`].filter(Boolean).join(" ");
  return facts(
    ["Experiment", effect.experiment],
    ...Object.entries(keys).map(([key, value]) => [format.words(key), typeof value === "string" ? value : JSON.stringify(value)]),
    ...Object.entries(variants).map(([name, own]) => [`Variant ${name}`, offer(own)]),
  );
}

function experiment(effect, delivered) {
  const { action, text } = effect.decision;
  const [advice, reason] = text.split(": ");
  const measured = effect.comparisons.filter((each) => each.return_rate);
  return foldable(effect.experiment, measured.length > 0 && action !== "stop",
    [el("strong", title(effect.rule)), " ", delivered ? [badge(advice.replace(/\.$/, ""), TONES[action]), " ", reason?.replace(/^./, (first) => first.toUpperCase())] : badge("A/A test"),
      el("div.help", `Since ${format.date(effect.started)}, over ${format.plural(effect.window_days, "day")} from each person's first alert`)],
    effect.findings.map((finding) => el("p.notice", el("span", finding.text))),
    effect.verdict !== "rows_expired" && arms(effect),
    measured.length > 0 && table(measured, filled(measured, [["Difference", pairName], ...outcomes((pair) => pair)])),
    effect.targeting && targeting(effect.targeting),
    effect.overlaps.map((other) => note(`${format.count(other.people)} of its people were in \`${other.experiment}\` at the same time.`)),
    effect.disturbed > 0 && note(`An edit fell within the windows of ${format.count(effect.disturbed)} people, so the true effect may be larger.`),
    effect.revenue_expired && note("Its first purchases have expired, so no revenue is given."),
    el("div",
      effect.comparisons.map((pair, at) => bySegment(effect, pair, at)),
      effect.segments.length > 0 && foldable(`${effect.experiment} reach`, false, "Whom it reached", table(effect.segments, [segmentName, segmentSize]))),
    el("h3", "Settings when it began"), settings(effect));
}

export default {
  title: "Experiments",
  help: "The 95% intervals allow for a look every day, and for the number of variants and segments. This covers all servers and dates.",
  needs: "Without a control nothing is measured. Give a rule a `holdout`, such as `0.2`, or two `variants`.",
  span: 12,
  load: () => get("/experiments"),
  draw: ({ delivered, experiments }) => experiments.length > 0 && [
    !delivered && note("No alert in this store was delivered, so this is an A/A test: any difference is chance."),
    el("div", experiments.map((effect) => experiment(effect, delivered))),
  ],
};
