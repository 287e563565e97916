// The filter of days: a period up to the present, or two typed dates.

import { MAX_DAYS, choice, choose, isLongLog, status } from "./api.js";
import { el } from "./dom.js";
import * as format from "./format.js";

const USUAL = "30";
const CUSTOM = "custom";

const shifted = (day, days) => new Date(Date.parse(day) + days * 86400e3).toISOString().slice(0, 10);
const later = (one, other) => (one > other ? one : other);
const length = () => (/^[1-9]\d{0,3}$/.test(choice("days")) ? String(Number(choice("days"))) : USUAL);

function periods() {
  const named = (days) => (days === MAX_DAYS && !isLongLog() ? "All time" : `Last ${format.plural(days, "day")}`);
  const lengths = new Set([7, 30, 90, 365, MAX_DAYS, Number(length())]);
  return [...[...lengths].sort((a, b) => a - b).map((days) => [String(days), named(days)]), [CUSTOM, "Custom dates"]];
}

/** The first and last day that the address asks for. */
function asked() {
  const valid = (name) => (Number.isNaN(Date.parse(choice(name))) ? null : choice(name));
  const to = valid("to") ?? status.today;
  const last = to < status.today ? to : status.today;
  return [valid("from") ?? (to < status.first_day ? to : later(status.first_day, shifted(last, 1 - length()))), to];
}

function coverage() {
  const [from, to] = asked();
  if (from >= status.first_day && later(from, to) <= status.today) return "";
  const outside = from > status.today || to < status.first_day;
  return `The log runs from ${format.fullDay(status.first_day)} to ${format.fullDay(status.today)}, `
    + `so ${outside ? "it has none of these days" : "the days outside it are left out"}.`;
}

export function dateFilter() {
  const remark = el("p.remark.warn", { role: "status" });
  const field = (name, label) =>
    el("input", { type: "date", name, "aria-label": label, min: status.first_day, max: status.today, onchange: apply });
  const [from, to] = [field("from", "First day"), field("to", "Last day")];
  const custom = el("div.controls", { hidden: !choice("from") && !choice("to") }, from, el("span.muted", "to"), to);

  function show() {
    [from.value, to.value] = asked();
    remark.textContent = coverage();
  }

  function apply() {
    // A year passes through 0002, 0020 and 0202 while it is typed.
    const whole = from.value >= "1000" && to.value >= "1000";
    if (whole && from.value <= to.value) {
      choose({ days: null, from: from.value, to: to.value });
      remark.textContent = coverage();
    } else {
      remark.textContent = `${whole ? "The first day is after the last" : "A date is unfinished"}, so the page still shows ${asked().map(format.fullDay).join(" to ")}.`;
    }
  }

  function pick({ target: { value } }) {
    custom.hidden = value !== CUSTOM;
    const [first, last] = custom.hidden ? [] : asked();
    choose({ days: [CUSTOM, USUAL].includes(value) ? null : value, from: first, to: last });
    show();
  }

  show();
  const shown = custom.hidden ? length() : CUSTOM;
  return [
    el("select", { name: "days", "aria-label": "Dates", onchange: pick },
      periods().map(([value, text]) => el("option", { value, selected: value === shown }, text))),
    custom,
    remark,
  ];
}
