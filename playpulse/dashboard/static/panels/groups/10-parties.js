import { choice, filters, get, status, url } from "../../lib/api.js";
import { paging, search } from "../../lib/controls.js";
import { el } from "../../lib/dom.js";
import { empty, filled, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const page = () => paging("offset", 8);

function members({ server, party, names, size }) {
  const more = size > names.length ? ` and ${format.count(size - names.length)} more` : "";
  return el("a", { href: url("/party", { server, party }) }, names.join(", "), more);
}

export default {
  title: "Parties",
  help: "A party is one exact roster. Those with most tasks in the chosen days come first.",
  needs: "Send tasks with `task` and `group`, or with `zone` and `group_size`.",
  controls: () => [search("q", "Search by group or member"), el("a.button", { href: "/line-up" }, "Try a line-up")],
  load: () => get("/parties", { ...filters(), ...page().params, q: choice("q") }),

  draw(parties) {
    const rows = page().rows(parties);
    if (!rows.length) return choice("q") && empty("No party matches", "Try part of a member's name, or more days.");
    return [
      table(rows, filled(rows, [
        ["Members", members, "wrap"],
        ["Group", (row) => row.name],
        ["Server", (row) => (status.servers.length > 1 ? row.server : null)],
        ["Tasks", (row) => format.count(row.tasks), "number"],
        ["XP a minute", (row) => format.number(row.efficiency), "number"],
        ["Success", (row) => format.percent(row.success), "number"],
        ["Last played", (row) => format.ago(row.last), "number"],
      ])),
      page().pager(parties),
    ];
  },
};
