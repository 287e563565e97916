import { get } from "../../lib/api.js";
import { chart } from "../../lib/chart.js";
import { el } from "../../lib/dom.js";
import * as format from "../../lib/format.js";

const WEEKS = { heading: (week) => `Week of ${format.day(week)}`, xName: "Week" };
const RATE = { unit: "error, XP a minute" };
const SHARE = { unit: "error", value: format.finePercent };
const WRONG = { unit: "of answers wrong", value: format.percent };

function errors(rows, field, title, baseline, axes) {
  return rows.some((row) => row[field] != null) && chart({
    title, x: rows.map((row) => row.date), label: format.day, xName: "Day", height: 190, ...axes,
    series: [
      { name: "Model", values: rows.map((row) => row[field]) },
      { name: baseline, values: rows.map((row) => row[`${field}_baseline`]), color: "muted", dashed: true },
    ],
  });
}

export default {
  title: "The other models over time",
  help: "Below the dashed line, a model beats its baseline. Errors in efficiency and success are root mean squares.",
  needs: "Send tasks with `level`, `xp`, `outcome` and `group`, or surveys with `fun` and `quit`.",
  load: () => Promise.all(["groups", "forecasts", "enjoyment", "sabaf"].map((topic) => get(`/models/${topic}`))),
  draw([groups, forecasts, surveys, sequences]) {
    const charts = [
      errors(groups, "efficiency", "Group efficiency", "Running mean", RATE),
      errors(groups, "success", "Group success", "Running mean", SHARE),
      errors(forecasts, "efficiency", "Next level's efficiency", "Last level", { ...RATE, ...WEEKS }),
      errors(forecasts, "success", "Next level's success", "Last level", { ...SHARE, ...WEEKS }),
      errors(surveys, "fun", "Fun", "Commonest answer", { ...WRONG, ...WEEKS }),
      errors(surveys, "quit", "Intent to quit", "Commonest answer", { ...WRONG, ...WEEKS }),
      errors(sequences, "alignment", "Sequence alignment", "Letter counts", { ...WRONG, ...WEEKS, unit: "balanced error" }),
    ].filter(Boolean);
    return charts.length > 0 && el("div.columns", charts);
  },
};
