import { filters, get, status } from "../../lib/api.js";
import { pooled } from "../../lib/cohorts.js";
import { el } from "../../lib/dom.js";
import { stats } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { ENOUGH, greyIfThin } from "../../lib/thin-data.js";

const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);

function againstLastWeek(days, field) {
  const [last, before] = [days.at(-1), days.at(-8)];
  if (!last) return "Once a day is over";
  if (!before?.[field] || last[field] == null) return format.weekday(last.day);
  if (before[field] < ENOUGH) return `${format.day(last.day)} · ${format.count(before[field])} a week before`;
  const change = last[field] / before[field] - 1;
  const tone = Math.abs(change) < 0.005 ? "muted" : change > 0 ? "good" : "bad";
  return [`${format.day(last.day)} · `, el(`span.${tone}`, format.change(change)), " in a week"];
}

export default {
  load: () => Promise.all([
    get("/online", filters("server", "tags")),
    ...["/days", "/cohorts", "/revenue"].map((path) => get(path, filters())), status.newest,
  ]),

  draw([{ online }, days, cohorts, revenue, newest]) {
    const over = days.filter((day) => day.finished);
    const last = over.at(-1);
    const nextDay = pooled(cohorts, 1);
    const known = cohorts.filter((cohort) => cohort.players != null);
    const period = `In ${format.plural(revenue.days.length, "day")}`;
    return stats(
      ["Online now", format.count(online), newest && `As of ${format.time(newest)}`],
      ["Daily actives", format.count(last?.actives), againstLastWeek(over, "actives")],
      ["Monthly actives", format.count(last?.monthly_actives),
        last?.monthly_actives == null ? "Needs 30 days of log" : againstLastWeek(over, "monthly_actives")],
      ["New players", known.length ? format.count(sum(known, (cohort) => cohort.players)) : null,
        known.length ? `In ${format.plural(known.length, "day")}` : "Not yet told from veterans"],
      ["Day-1 retention", greyIfThin(format.percent(nextDay.share), nextDay.players), nextDay.players
        ? `${format.count(nextDay.share * nextDay.players)} of ${format.plural(nextDay.players, "new player")}` : "No cohort's next day is over"],
      ["Revenue", revenue.purchases ? format.money(sum(revenue.days, (day) => day.revenue)) : null,
        Object.keys(revenue.unconverted).length ? `Apart from ${format.amounts(revenue.unconverted)}` : period],
    );
  },
};
