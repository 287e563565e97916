// Figures that rest on few players: their intervals, and how they are set apart in grey.

import { el } from "./dom.js";
import * as format from "./format.js";

/** A rate of fewer people or cases than this is thin. */
export const ENOUGH = 20;
/** Fewer players than this say next to nothing, however much they played. */
export const SEVERAL = 5;
/** The same for the tasks of one player or party. */
export const ENOUGH_TASKS = 10;

const Z = 1.959964;

/** A share with its 95% Wilson interval. Null if it is of nobody. It is for counts that the page pools itself. */
export function shareOf(count, total) {
  if (!total) return null;
  const centre = (count + Z * Z / 2) / (total + Z * Z);
  const margin = Z * Math.sqrt(count * (total - count) / total + Z * Z / 4) / (total + Z * Z);
  return { count, total, value: count / total, low: Math.max(centre - margin, 0), high: Math.min(centre + margin, 1), thin: total < ENOUGH };
}

export const counted = ({ count, total }) => `${format.count(count)} of ${format.count(total)}`;
export const between = (range, shown) => range && `${shown(range[0])} to ${shown(range[1])}`;
export const interval = ({ low, high }) => between([low, high], format.finePercent);

export const greyIfThin = (content, outOf) => el(`span.${outOf < ENOUGH ? "thin" : ""}`, content);

/** A table's cell, with smaller lines under it. */
export const lines = (thin, main, ...details) =>
  el(`div.${thin ? "thin" : ""}`, el("div", main), details.filter(Boolean).map((detail) => el("div.help", detail)));

export const rate = (value, range, shown, thin) => (value == null ? null : lines(thin, shown(value), between(range, shown)));

/** A correlation with Fisher's 95% interval. It is grey if that includes 0. */
export function correlation(value, cases) {
  if (value == null) return null;
  const range = cases > 3 ? [-1, 1].map((side) => Math.tanh(Math.atanh(Math.max(Math.min(value, 1), -1)) + side * Z / Math.sqrt(cases - 3))) : [-1, 1];
  return rate(value, range, format.fixed(2), cases < ENOUGH || range[0] * range[1] <= 0);
}

/** A table's columns, in grey on the rows that are thin. */
export const greyed = (isThin, columns) => columns.map(([heading, cell, kind]) => [heading, (row) => {
  const content = cell(row);
  return isThin(row) && content != null && content !== format.DASH ? el("span.thin", content) : content;
}, kind]);

/**
 * A series without its thin values, and those as grey dots. Dots outside `[low, high]` are left
 * off, so that one player can't set the axis. Where all values are thin, all are drawn.
 */
export function apart(series, isThin, [low, high] = [-Infinity, Infinity]) {
  const solid = series.values.map((value, at) => (isThin(at) ? null : value));
  const alone = solid.every((value) => value == null);
  const dots = series.values.map((value, at) => (isThin(at) && (alone || (value >= low && value <= high)) ? value : null));
  return [{ ...series, values: solid }, { name: `From under ${ENOUGH}`, type: "dots", color: "faint", values: dots }];
}

/** A chart's series for one rate: a line in its band where `thin(row)` is false, and grey dots elsewhere. */
export function measured(rows, thin, { name, value, range, color = "blue", ...look }) {
  const only = (wanted, field) => rows.map((row) => (thin(row) === wanted ? row[field] : null));
  return [
    { name, color, values: only(false, value), ...look },
    range && { name: "95% interval", type: "band", color, values: only(false, range) },
    { name: `${name}, too few`, type: "dots", color: "faint", values: only(true, value) },
  ];
}
