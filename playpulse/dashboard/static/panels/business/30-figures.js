import { groupName, groupsOf } from "../../lib/breakdown.js";
import { asked, exported, FIGURES, groupChart, span } from "../../lib/business.js";
import { chosen, select } from "../../lib/controls.js";
import { el } from "../../lib/dom.js";
import { note, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { lines } from "../../lib/thin-data.js";

const OPTIONS = Object.entries(FIGURES).map(([field, [name]]) => [field, name]);
const HEADINGS = { revenue_per_daily_active: "Per daily active", revenue_per_payer: "Per payer", payer_conversion: "Conversion" };
const MONEY = ["revenue", ...Object.keys(HEADINGS)];
const MOST_ROWS = 400;

const report = exported("/business/figures", asked);
const isThin = (field, row) => !row.whole || Boolean(FIGURES[field][3]?.(row));

function column(field) {
  const [name, value, counts] = FIGURES[field];
  const cell = (row) => (row[field] == null ? null : lines(isThin(field, row), value(row[field]), counts?.(row)));
  return [HEADINGS[field] ?? name, cell, "number"];
}

export default {
  title: "Actives and money",
  help: "Weekly and monthly actives are those of the 7 and 30 days up to a period's last. Grey figures and dashed lines rest on few people, or on part of a period.",
  needs: "Any `task` or `presence` event fills this.",
  fields: [],
  controls: () => [select("figure", "Figure to chart", OPTIONS), report.link],
  load: report.load,

  draw(rows) {
    if (!rows.some((row) => row.actives || row.payers || row.revenue)) return false;
    const [field, groups] = [chosen("figure", OPTIONS), groupsOf(rows)];
    const of = (group) => rows.filter((row) => row.group === group);
    const periods = of("all");
    const hasMoney = periods.some((row) => row.payers || row.revenue);
    const fields = Object.keys(FIGURES).filter((one) => (hasMoney || !MONEY.includes(one)) && periods.some((row) => row[one] != null));
    const unrated = periods.reduce((sum, row) => sum + row.unrated_purchases, 0);
    const newestFirst = rows.toSorted((one, other) => other.first_day.localeCompare(one.first_day));
    const period = (row) => lines(false, span(row), !row.whole && "Not whole");
    return [
      groupChart(groups, (group) => of(group).map((row) => ({ value: row[field], thin: isThin(field, row) })), {
        unit: FIGURES[field][0], x: periods, label: (row) => format.day(row.first_day), heading: span, value: FIGURES[field][1],
        whole: FIGURES[field][1] === format.count,
      }) || note(`${FIGURES[field][0]} is not known for any of these periods.`),
      table(newestFirst.slice(0, MOST_ROWS), [
        ["Period", (row) => (row.group === "all" ? period(row) : el("span.indented", groupName(row.group)))],
        ...fields.map(column),
      ], { tall: true, chosen: (row) => groups.length > 1 && row.group === "all" }),
      rows.length > MOST_ROWS && note(`The table has the newest ${MOST_ROWS} rows, and the CSV has them all.`),
      asked().breakdown?.startsWith("current:") && note("Each session and purchase is under the value that it had, so a person may be in several groups."),
      unrated > 0 && note(`No revenue on this page includes the ${format.plural(unrated, "purchase")} in currencies with no rate. Add those to \`money.rates\`.`),
    ];
  },
};
