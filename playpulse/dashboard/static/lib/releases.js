// What the panels of the Releases page share: the chosen builds, and a table of comparisons.

import { choice, filters, get } from "./api.js";
import { badge, note, table } from "./figures.js";
import * as format from "./format.js";
import { ENOUGH, lines } from "./thin-data.js";

export const compared = (measure) => get(`/releases/${measure}`, { ...filters(), build: choice("build"), against: choice("against") });

export const SHARE = { value: format.finePercent, change: (points) => format.signed(100 * points), unit: " pts" };

const VERDICTS = { unclear: "No clear change", unconfirmed: "May be who updated", thin: "Too few" };

const isThin = (row) => row.verdict === "thin" && (row.before.people > 0 || row.after.people < ENOUGH);

function verdict({ verdict: said, before, after }, { harmful }) {
  if (!before.people || !after.people) return badge("Nothing to compare");
  if (said in VERDICTS) return badge(VERDICTS[said], said === "unconfirmed" ? "warn" : "muted");
  return badge(format.words(said), (said === "higher") === Boolean(harmful) ? "bad" : "good");
}

/**
 * Each of `rows` has a comparison's fields, a `label`, and a `look`: how to format its `value` and
 * `change` in `unit`, the words for a side's `counts`, and whether a rise is `harmful`.
 */
export function comparisons(heading, rows, { build, periods }, notes) {
  const earlier = [...new Set(periods.map((one) => one.previous).filter(Boolean))];
  const side = (name) => (row) => (row[name].people
    ? lines(isThin(row), row.look.value(row.change?.[name] ?? row[name].value), row.look.counts(row[name])) : null);
  const change = (row) => row.change && lines(isThin(row),
    row.look.change(row.change.after - row.change.before) + row.look.unit,
    `${row.look.change(row.change.low)} to ${row.look.change(row.change.high)}`);
  return [
    table(rows, [
      [heading, (row) => lines(isThin(row), row.label, row.about)],
      ["Verdict", (row) => verdict(row, row.look)],
      ["Change, with interval", change, "number"],
      [earlier.join(", ") || "Before", side("before"), "number"],
      [build, side("after"), "number"],
    ], { tall: rows.length > 6 }),
    notes.filter(Boolean).map(note),
  ];
}

export const people = (count) => `${format.count(count)} ${count === 1 ? "person" : "people"}`;
