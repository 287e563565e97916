import { get } from "../../lib/api.js";
import { chart } from "../../lib/chart.js";
import { el } from "../../lib/dom.js";
import * as format from "../../lib/format.js";

const WEEKS = { heading: (week) => `Week of ${format.day(week)}`, xName: "Week" };
const RATE = { unit: "root mean squared error, XP a minute" };
const SHARE = { unit: "root mean squared error", value: format.finePercent };
const WRONG = { unit: "of answers predicted wrongly", value: format.percent };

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
  title: "Groups, forecasts and surveys over time",
  help: "Errors, so lower is better: below the dashed line, a model beats its baseline.",
  needs: "Send tasks with `level`, `xp`, `outcome` and `group`, or surveys with `fun` and `quit`.",
  load: () => Promise.all(["groups", "forecasts", "enjoyment"].map((topic) => get(`/models/${topic}`))),
  draw([groups, forecasts, surveys]) {
    const charts = [
      errors(groups, "efficiency", "Group efficiency", "Running mean", RATE),
      errors(groups, "success", "Group success", "Running mean", SHARE),
      errors(forecasts, "efficiency", "Next level's efficiency", "Last level", { ...RATE, ...WEEKS }),
      errors(forecasts, "success", "Next level's success", "Last level", { ...SHARE, ...WEEKS }),
      errors(surveys, "fun", "Fun", "Commonest answer", { ...WRONG, ...WEEKS }),
      errors(surveys, "quit", "Intent to quit", "Commonest answer", { ...WRONG, ...WEEKS }),
    ].filter(Boolean);
    return charts.length > 0 && el("div.columns", charts);
  },
};
