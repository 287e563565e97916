// A list of parties, as the Groups page and a player's page show it.

import { url } from "./api.js";
import { chosen, select } from "./controls.js";
import { el } from "./dom.js";
import { filled, table } from "./figures.js";
import * as format from "./format.js";
import { ENOUGH_TASKS, lines, rate } from "./thin-data.js";

const SORTS = [
  ["tasks", "Most tasks"], ["span", "Longest span"], ["first:asc", "First played earliest"],
  ["first", "First played latest"], ["last", "Last played latest"],
];

export const sortChoice = () => select("sort", "Sort by", SORTS);

export function sorting() {
  const [sort, order] = chosen("sort", SORTS).split(":");
  return { sort, order };
}

export function partyTable(parties, { servers = false } = {}) {
  const members = ({ server, party, name, names, size }) => lines(false,
    el("a", { href: url("/party", { server, party }) }, names.join(", "), size > names.length && ` and ${format.count(size - names.length)} more`),
    [name && `Group ${name}`, servers && `Server ${server}`].filter(Boolean).join(" · "));
  return table(parties, filled(parties, [
    ["Members", members, "wrap"],
    ["Tasks", (row) => format.count(row.tasks), "number"],
    ["XP a minute each", (row) => rate(row.member_efficiency, row.member_efficiency_range, format.number, row.efficiency_tasks < ENOUGH_TASKS), "number"],
    ["Success", (row) => rate(row.success, row.success_range, format.percent, row.success_tasks < ENOUGH_TASKS), "number"],
    ["First", (row) => format.date(row.first), "number"],
    ["Last", (row) => format.date(row.last), "number"],
    ["Span", (row) => (row.tasks > 1 ? format.lag(row.span) : null), "number"],
  ]));
}

export const ABOUT_RATES = `Rates have their 95% interval, and are grey under ${ENOUGH_TASKS} tasks.`;
