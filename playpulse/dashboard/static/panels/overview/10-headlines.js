import { filters, get } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { stats } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);

function againstLastWeek(days, field) {
  const [last, before] = [days.at(-1), days.at(-8)];
  if (!last) return "Once a day is over";
  if (!before?.[field] || last[field] == null) return format.weekday(last.day);
  const change = last[field] / before[field] - 1;
  const tone = Math.abs(change) < 0.005 ? "muted" : change > 0 ? "good" : "bad";
  return [`${format.day(last.day)} · `, el(`span.${tone}`, format.change(change)), " in a week"];
}

export default {
  load: () => Promise.all(["/online", "/days", "/cohorts", "/revenue"].map((path) => get(path, filters()))),

  draw([{ online }, days, cohorts, revenue]) {
    const over = days.filter((day) => day.finished);
    const last = over.at(-1);
    const judged = cohorts.filter((cohort) => cohort.d1 != null);
    const d1 = sum(judged, (cohort) => cohort.d1 * cohort.players) / sum(judged, (cohort) => cohort.players);
    const known = cohorts.filter((cohort) => cohort.players != null);
    const period = `In ${format.plural(days.length, "day")}`;
    return stats(
      ["Online now", format.count(online), "In an open session"],
      ["Daily actives", format.count(last?.actives), againstLastWeek(over, "actives")],
      ["Monthly actives", format.count(last?.monthly_actives),
        last?.monthly_actives == null ? "Needs 30 days of log" : againstLastWeek(over, "monthly_actives")],
      ["New players", known.length ? format.count(sum(known, (cohort) => cohort.players)) : null,
        known.length ? `In ${format.plural(known.length, "day")}` : "Not yet told from veterans"],
      ["Day-1 retention", judged.length ? format.percent(d1) : null, `Of ${format.plural(judged.length, "daily cohort")}`],
      ["Revenue", revenue.purchases ? format.money(sum(revenue.days, (day) => day.revenue)) : null,
        Object.keys(revenue.unconverted).length ? `Apart from ${format.amounts(revenue.unconverted)}` : period],
    );
  },
};
