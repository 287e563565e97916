import { MAX_DAYS, choice, filters, get, has, isLongLog, status, url } from "../../lib/api.js";
import { chosen, paging, search, segments } from "../../lib/controls.js";
import { el } from "../../lib/dom.js";
import { empty } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { ABOUT_RATES, partyTable, sortChoice, sorting } from "../../lib/parties.js";

const page = () => paging("offset", 8);

// The page's dates reach back MAX_DAYS at most, so a longer log gets a choice of its own here.
const SPANS = [["days", "Chosen days"], ["all", "All time"]];
const period = () => (isLongLog() && chosen("when", SPANS) === "all" ? { ...filters("server"), all_time: true } : filters());

const tryLineUp = () => el("a.button", {
  href: "/line-up",
  onclick: ({ currentTarget: link }) => { link.href = url("/line-up", { server: choice("server") }); },
}, "Try a line-up");

function noneLately() {
  const content = empty("No party played in these days", "The log has group tasks, but none of two or more players in the last 30 days.");
  content.append(el("div", el("a.button", { href: url("/groups", isLongLog() ? { when: "all" } : { days: MAX_DAYS }) }, "Show all time")));
  return content;
}

export default {
  title: "Parties",
  help: `A party is one exact roster. Its figures and dates are of the chosen days, so choose All time for its whole life. ${ABOUT_RATES}`,
  fields: ["group"],
  offset: "offset",
  narrowedBy: ["q"],
  needs: "Send tasks of two or more players with `task` and `group`, or with `zone` and `group_size`.",
  controls: () => [search("q", "Search by group or member"), isLongLog() && segments("when", "Days", SPANS), sortChoice(), tryLineUp()],
  load: () => get("/parties", { ...period(), ...page().params, ...sorting(), q: choice("q") }),

  draw(parties) {
    const rows = page().rows(parties);
    if (rows.length) return [partyTable(rows, { servers: status.servers.length > 1 }), page().pager(parties)];
    // The default days are a filter too, though the address doesn't name them.
    const unnarrowed = !["server", "from", "to", "days", "when", "q", "offset"].some(choice);
    return unnarrowed && has("group") && noneLately();
  },
};
