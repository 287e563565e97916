// Lines, bars and bands over one axis, with a unit, a key, a tooltip and a table of the values.

import { canvas, paint } from "./canvas.js";
import { el } from "./dom.js";
import { table } from "./figures.js";
import * as format from "./format.js";
import { ENOUGH } from "./thin-data.js";

export const PALETTE = ["blue", "teal", "amber", "rose", "sky", "faint"];

/** An axis that ends at 100%, and begins a little below the lowest value. */
export const SHARES_NEAR_ONE = { value: format.percent, nearOne: true };

/**
 * `x` lists the places on the axis, `label` names one, and `heading` does so in full. They are
 * evenly spaced unless `scale` is "time" or "value". `value` formats the values, in `unit`.
 * A series has a `name` and `values`, and may have a `type` (line, area, bar, dots, band), a `color`
 * (or one for each bar), `dashed` and `stack`. A band's values are `[low, high]`.
 * `labelled` picks the places to name, `whole` keeps to whole values, and `max` bounds them.
 * `outOf` is `[name, counts]`, what each place's rates are of. It is shown with them, and thin bars are pale.
 * `marks` are `{ x, text }`, which may be `quiet` or `unlabelled`, and `detail` adds a line to the tooltip at an index.
 */
export function chart(spec) {
  const { title, unit, x, xName, label = String, heading = label, value = format.number, height = 220 } = spec;
  const series = spec.series
    .filter((one) => one && one.values.some((point) => point != null))
    .map((one, at) => ({ type: "line", color: PALETTE[at % PALETTE.length], ...one }));
  const shown = (one, at) => (Array.isArray(one.values[at])
    ? one.values[at].map(value).join(" to ") : value(one.values[at]));

  const tip = ([{ dataIndex: at }]) => el("div.tip",
    el("strong", heading(x[at])),
    series.map((one) => one.values[at] != null && [key(one, at), el("span.number", shown(one, at))]),
    spec.outOf && el("p.muted", `${spec.outOf[0]}: ${format.count(spec.outOf[1][at])}`),
    spec.detail?.(at) && el("p.muted", spec.detail(at)),
    spec.marks?.map((mark) => mark.quiet && mark.x === x[at] && el("p.muted", mark.text)));
  const drawing = canvas([title, unit].filter(Boolean).join(", "),
    () => option({ ...spec, label, value, series }, tip));

  let values;
  const swap = el("button.plain", {
    type: "button",
    onclick() {
      values ??= table([...x.keys()], [
        [xName ?? "", (at) => heading(x[at])],
        ...series.map((one) => [one.name, (at) => shown(one, at), "number"]),
        ...spec.outOf ? [[spec.outOf[0], (at) => format.count(spec.outOf[1][at]), "number"]] : [],
      ], { tall: true });
      const [from, to] = drawing.isConnected ? [drawing, values] : [values, drawing];
      from.replaceWith(to);
      swap.textContent = to === values ? "Chart" : "Table";
      swap.toggleAttribute("data-reading", to === values);
    },
  }, "Table");

  return el("figure.chart", { "--height": `${height}px` },
    el("figcaption", el("div", title && el("h3", title), unit),
      el("div.keys", series.length > 1 && series.map((one) => key(one, 0)), swap)),
    drawing);
}

const colorAt = (one, at) => (Array.isArray(one.color) ? one.color[at] : one.color);

function key(one, at) {
  const look = one.dashed ? "dashed" : one.type;
  return el("span.key", el(`i.${look}`, { "--fill": `var(--${colorAt(one, at)})` }), one.name);
}

function option({ x, xName, scale, label, value, series, max, nearOne, whole, labelled, outOf, marks = [] }, tip) {
  const text = { color: paint("muted"), fontSize: 11 };
  const line = { lineStyle: { color: paint("line") } };
  const place = (values) => (scale ? values.map((point, at) => [x[at], point]) : values);
  const drawn = series.flatMap((one) => draw(one, place));
  for (const one of drawn.filter(({ type }) => outOf && type === "bar")) {
    one.data = one.data.map((point, at) => (outOf[1][at] < ENOUGH ? { value: point?.value ?? point, itemStyle: { ...point?.itemStyle, opacity: 0.25 } } : point));
  }
  const markLine = {
    silent: true, symbol: "none",
    lineStyle: { color: paint("rose"), type: [3, 3] },
    label: { color: paint("bad"), fontSize: 11, distance: 2, formatter: (mark) => mark.name },
    data: marks.map((mark) => ({
      xAxis: scale ? mark.x : x.indexOf(mark.x), name: mark.text,
      ...(mark.quiet && { lineStyle: { color: paint("muted") }, label: { show: !mark.unlabelled, color: paint("muted"), width: 70, overflow: "truncate" } }),
    })),
  };
  // The last label is centred on the axis's end, and half of it must fit beyond that.
  const right = scale || !x.length ? 14 : Math.max(14, 3.2 * String(label(x.at(-1))).length);
  return {
    grid: { left: 2, right, top: marks.length ? 22 : 12, bottom: xName ? 20 : 2, outerBoundsMode: "same", outerBoundsContain: "axisLabel" },
    tooltip: { trigger: "axis", formatter: tip, axisPointer: { lineStyle: { color: paint("faint") } } },
    xAxis: {
      type: scale ?? "category",
      data: scale ? undefined : x.map(label),
      boundaryGap: scale ? undefined : series.some((one) => one.type === "bar") || x.length < 3,
      name: xName, nameLocation: "middle", nameGap: 25, nameTextStyle: text,
      axisLine: { ...line, onZero: false }, axisTick: { show: false }, splitLine: { show: false },
      axisLabel: {
        ...text, hideOverlap: Boolean(scale || labelled), interval: labelled && ((at) => labelled(x[at])),
        formatter: scale && ((at) => label(at)),
      },
    },
    yAxis: {
      ...(nearOne || max === 1 ? upToOne(nearOne ? series : null) : { max }), splitNumber: 3, minInterval: whole ? 1 : undefined, splitLine: line,
      axisLabel: { ...text, formatter: (at) => (Math.abs(at) >= 1e6 ? format.compact(at) : value(at)) },
    },
    series: drawn.map((one, at) => (at ? one : { ...one, markLine })),
  };
}

/** Four even steps that end at 1, and begin at 0 or just low enough for the series. */
function upToOne(series) {
  const lowest = series ? Math.min(...series.flatMap((one) => one.values.flat()).filter((point) => point != null)) : 0;
  const span = [0.04, 0.08, 0.2, 0.4, 0.6, 0.8].find((wide) => 1 - wide <= lowest) ?? 1;
  return { min: 1 - span, max: 1, interval: span / 4 };
}

function draw({ name, type, values, color, dashed, stack }, place) {
  const base = { stack: stack ? "all" : undefined, emphasis: { disabled: true }, data: place(values) };
  if (Array.isArray(color)) {
    const data = values.map((value, at) => ({ value, itemStyle: { color: paint(color[at]) } }));
    return { ...base, type: "bar", data, barCategoryGap: "18%", itemStyle: { borderRadius: [3, 3, 0, 0] } };
  }
  base.color = paint(color);
  if (type === "bar") {
    const roomy = values.length <= 100;
    const itemStyle = { borderRadius: roomy && !stack ? [3, 3, 0, 0] : 0 };
    return { ...base, type, itemStyle, barMaxWidth: 40, barGap: "10%", barCategoryGap: roomy ? "28%" : "12%" };
  }
  if (type === "dots") return { ...base, type: "scatter", symbolSize: 7 };
  if (type === "band") {
    const edge = { ...base, type: "line", stack: name, stackStrategy: "all", symbol: "none", lineStyle: { opacity: 0 } };
    return [
      { ...edge, data: place(values.map((range) => range?.[0])) },
      { ...edge, data: place(values.map((range) => range && range[1] - range[0])), areaStyle: { opacity: 0.16 } },
    ];
  }
  // A point with no neighbour has no line to show it.
  const alone = (_, { dataIndex: at }) => (values[at - 1] == null && values[at + 1] == null ? 6 : 0);
  return {
    ...base, type: "line", symbol: "circle", symbolSize: alone, showAllSymbol: true,
    lineStyle: { width: stack ? 0 : dashed ? 1.25 : 2, type: dashed ? [4, 3] : "solid" },
    areaStyle: type === "area" ? { opacity: stack ? 0.7 : 0.1 } : undefined,
  };
}
