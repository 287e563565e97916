import { choice, choices, choose, covered, get } from "../../lib/api.js";
import { groupName } from "../../lib/breakdown.js";
import { el } from "../../lib/dom.js";
import { empty, filled, meter, note, part, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { theFunnel } from "../../lib/funnels.js";
import { ENOUGH, greyIfThin, lines } from "../../lib/thin-data.js";

/** One group's steps, each with its `number`, and all who may yet get that far. */
function follow(steps, pick) {
  let pending = 0;
  return steps.map((step, at) => {
    pending += pick(step).waiting;
    const [entered, before] = [pick(steps[0]).people, at ? pick(steps[at - 1]).people : null];
    return { ...pick(step), step: step.step, number: at + 1, entered, before, pending };
  });
}

const mayReach = (row) => row.pending > 0 && `may reach ${format.finePercent((row.people + row.pending) / row.entered)}`;
const took = (seconds) => (row) => (row[seconds] == null ? null : lines(row.people < ENOUGH, format.duration(row[seconds])));

function droppedLink(row, text) {
  const list = () => {
    choose({ at: row.number, group: row.group === "all" ? null : row.group });
    document.querySelector("[aria-label='Who dropped']").scrollIntoView({ block: "nearest" });
  };
  const label = `List the ${format.count(row.dropped)} who dropped at step ${row.number}: ${groupName(row.group)}`;
  return row.dropped > 0 && el("button.plain", { type: "button", "aria-label": label, "data-focus": label, onclick: list }, text);
}

function overall(rows) {
  const few = rows[0].people < ENOUGH;
  return el("div.funnel", table(rows, filled(rows, [
    ["Step", (row) => `${row.number}. ${row.step}`],
    ["People", (row) => format.count(row.people), "number"],
    ["Of those who entered", (row) => lines(few, meter(row.share, format.finePercent(row.share), few ? "faint" : "blue"), mayReach(row))],
    ["Of the step before", (row) => (row.before ? lines(row.before < ENOUGH, format.finePercent(row.share_of_previous)) : null), "number"],
    ["Dropped", (row) => (row.number > 1 ? droppedLink(row, format.count(row.dropped)) || "0" : null), "number"],
    ["Still in time", (row) => (row.waiting ? format.count(row.waiting) : null), "number"],
    ["Median time", took("median_seconds"), "number"],
    ["9 in 10 within", took("p90_seconds"), "number"],
  ])));
}

function byGroup(steps) {
  const rows = steps[0].groups.map((_, at) => follow(steps, (step) => step.groups[at]));
  const cell = (row) => lines(row.entered < ENOUGH, [format.finePercent(row.share), el("small", format.count(row.people))], [
    row.pending > 0 && el("div", mayReach(row)),
    row.median_seconds != null && el("div", greyIfThin(`median ${format.duration(row.median_seconds)}`, row.people)),
    droppedLink(row, `${format.count(row.dropped)} dropped`),
  ]);
  return part(`By ${choice("breakdown").replace(":", " ")}`, table(rows, [
    ["Group", (row) => groupName(row[0].group)],
    [`1. ${steps[0].step}`, (row) => format.count(row[0].people), "number"],
    ...steps.slice(1).map(({ step }, at) => [`${at + 2}. ${step}`, (row) => cell(row[at + 1]), "number"]),
  ]));
}

export default {
  title: "Funnel",
  help: "Those who dropped at a step reached the one before it, and choosing their number lists them. Times are from the step before. "
    + `Grey figures rest on fewer than ${ENOUGH} people.`,
  load: async () => (choices("step").length ? get("/funnel", { ...theFunnel(), exact: choice("exact") }) : []),

  draw(steps) {
    if (!steps.length) return empty("No steps yet", "Add the first step above, or open a saved view.");
    const unseen = [...new Set(steps.filter((step) => !step.seen).map((step) => step.step))];
    const missing = unseen.length > 0 && el("p.warn", `No event in the store is called ${unseen.map((name) => `"${name}"`).join(" or ")}.`);
    const everyone = covered(steps) && el("div", el("button", { type: "button", onclick: () => choose({ exact: true }) }, "Count everyone"));
    if (!steps[0].people) return [missing, empty("Nobody entered", "Nobody took step 1 on these days, with these filters."), everyone];
    return [
      missing,
      overall(follow(steps, (step) => step)),
      !choice("window_hours") && steps.length > 1 && note("With no time limit, those who entered lately have had less time, and some who count as dropped may yet go on."),
      steps[0].groups.length > 0 && byGroup(steps),
      everyone,
    ];
  },
};
