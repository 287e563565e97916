// What the panels of the Business page share.

import { choice, filters, get, url } from "./api.js";
import { FEW_PAYERS, groupName, groupsOf } from "./breakdown.js";
import { chart, PALETTE } from "./chart.js";
import { chosen } from "./controls.js";
import { el } from "./dom.js";
import { note, table } from "./figures.js";
import * as format from "./format.js";
import { ENOUGH, lines } from "./thin-data.js";

export const PER = [["week", "Weeks"], ["day", "Days"], ["month", "Months"]];
export const BASIS = [["calendar", "Calendar days"], ["24h", "24 hours from the first visit"]];
export const THROUGH = [["90", "Up to day 90"], ["30", "Up to day 30"], ["365", "Up to day 365"]];

export const asked = () => ({ ...filters(), per: chosen("per", PER), breakdown: choice("breakdown") });
export const askedOfCohorts = () => ({ ...asked(), basis: chosen("basis", BASIS), through: chosen("through", THROUGH) });

export const span = ({ first_day: first, last_day: last }) =>
  (first === last ? format.weekday(first) : `${format.day(first)} – ${format.day(last)}`);

const fewPayers = (row) => row.payers < FEW_PAYERS;
const payers = (row) => format.plural(row.payers, "payer");
const ofActives = (row) => `${format.count(row.active_payers)} of ${format.count(row.actives)}`;

/** For each field: its name, its format, and for a rate the counts that it rests on and whether they are few. */
export const FIGURES = {
  weekly_actives: ["Weekly actives", format.count],
  daily_actives: ["Daily actives", format.number],
  monthly_actives: ["Monthly actives", format.count],
  stickiness: ["Stickiness", format.finePercent, null, (row) => row.monthly_actives < ENOUGH],
  weekly_stickiness: ["Weekly stickiness", format.finePercent, null, (row) => row.weekly_actives < ENOUGH],
  revenue: ["Revenue", format.money],
  revenue_per_daily_active: ["Revenue per daily active", format.fineMoney, payers, fewPayers],
  revenue_per_payer: ["Revenue per payer", format.money, payers, fewPayers],
  payer_conversion: ["Payer conversion", format.finePercent, ofActives, (row) => row.actives < ENOUGH || row.active_payers < FEW_PAYERS],
};

/** A report and the link that exports it, which follows the same choices. */
export function exported(path, params) {
  const link = el("a.button", { download: true }, "Export CSV");
  return {
    link,
    load() {
      link.href = url(`/api${path}.csv`, params());
      return get(path, params());
    },
  };
}

const MOST_LINES = PALETTE.length - 1;

/** A line for each group, which is dashed where it is `thin`. `points` gives a group's `{ value, thin }` at each place. */
export function groupChart(groups, points, spec) {
  const drawn = groups.length > 1 ? groups.slice(1, MOST_LINES + 1) : groups;
  const series = drawn.flatMap((group, at) => {
    const [own, name] = [points(group), groupName(group)];
    const nearThin = (place) => own.slice(Math.max(place - 1, 0), place + 2).some((point) => point?.thin && point.value != null);
    const solid = own.map((point) => (point?.thin ? null : point?.value));
    return [
      { name, color: PALETTE[at], values: solid },
      {
        name: solid.some((value) => value != null) ? `${name}, unsure` : name,
        color: drawn.length > 1 ? PALETTE[at] : "faint", dashed: true,
        values: own.map((point, place) => (nearThin(place) ? point?.value : null)),
      },
    ];
  });
  return series.some((one) => one.values.some((value) => value != null)) && [
    chart({ ...spec, series }),
    groups.length > MOST_LINES + 1 && note(`The chart has the ${MOST_LINES} largest groups, and the table has them all.`),
  ];
}

const MILESTONES = [1, 3, 7, 14, 30, 60, 90, 180, 365];

/** Curves as a chart and a table. At a curve's day, `counts` gives what its `field` rests on, and `thin` whether that is little. */
export function drawCurves(curves, { field, from, value, unit, counts, thin, max }) {
  const pooled = curves.filter((curve) => curve.pooled);
  const groups = groupsOf(pooled);
  const days = [...pooled[0].people.keys()].slice(from);
  const points = (group) => {
    const curve = pooled[groups.indexOf(group)];
    return days.map((day) => ({ value: curve[field][day], thin: thin(curve, day) }));
  };
  const name = (curve) => (curve.pooled ? el("strong", groupName(curve.group)) : span(curve));
  const cell = (day) => (curve) => (curve[field][day] == null ? "" : lines(thin(curve, day), value(curve[field][day]), counts(curve, day)));
  const rows = pooled.flatMap((all) => [all, ...curves.filter((curve) => !curve.pooled && curve.group === all.group).reverse()]);
  const shown = [0, ...MILESTONES].filter((day) => days.includes(day));
  const listed = (some) => table(some, [
    ["Who", name],
    ["Joined", (curve) => format.count(curve.joined), "number"],
    ...shown.map((day) => [`Day ${day}`, cell(day), "number"]),
  ], { tall: true, chosen: (curve) => curve.pooled && some.length > pooled.length });
  return [
    groupChart(groups, points, {
      unit, x: days, xName: "Days since joining", heading: (day) => `Day ${day}`, value, max,
      detail: (at) => `Everyone: ${counts(pooled[0], days[at])}`,
    }),
    groups.length > 1 ? [listed(pooled), el("details", el("summary", "Each group's cohorts"), listed(rows))] : listed(rows),
    choice("breakdown")?.startsWith("current:") && note("Each person is under the value that they have now. "
      + "If it changes with time, as a build does, the newer values get those who stayed. Compare by the first value instead."),
  ];
}
