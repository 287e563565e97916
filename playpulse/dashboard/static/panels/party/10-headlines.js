import { choice, get, theParty } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { nameThePage, stats } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { ENOUGH_TASKS, between } from "../../lib/thin-data.js";

const NAMED = 4;

function outcome(label, value, range, tasks, shown) {
  const thin = tasks < ENOUGH_TASKS;
  return value != null && [label, el(`span.${thin ? "muted" : ""}`, shown(value)),
    [range && el("div", `95%: ${between(range, shown)}`), `From ${thin ? "only " : ""}${format.plural(tasks, "task")}`]];
}

/** The roster shows members as of now, and they may have changed since they last played together. */
function diversity(label, now, then, shown, meaning) {
  return now != null && [label, shown(now), [el("div", meaning), then != null && shown(then) !== shown(now) && `${shown(then)} at their last task`]];
}

export default {
  essential: true,
  load: () => get("/party", theParty()),
  draw(party) {
    const { name, size, roster, tasks, recent: [last] } = party;
    const names = roster.slice(0, NAMED).map((who) => who.name ?? who.player).join(", ");
    const days = [...new Set([party.first, party.last].map(format.fullDate))].join(" to ");
    nameThePage(size > NAMED ? `${names} and ${format.count(size - NAMED)} more` : names, [
      name && `Group ${name}`, `${format.plural(tasks, "task")} together`, days, `Server ${choice("server") ?? "main"}`,
    ]);
    return stats(
      outcome("XP a minute each", party.member_efficiency, party.member_efficiency_range, party.efficiency_tasks, format.number),
      outcome("Success", party.success, party.success_range, party.success_tasks, format.percent),
      diversity("Level diversity", party.level_diversity, last.level_diversity, format.number, "Mean gap between two, now"),
      diversity("Class diversity", party.class_diversity, last.class_diversity, format.fixed(2), "0 if all are of one class"),
      ["Pairs who had met", format.percent(last.familiarity1), "Before their last task"],
      ["Familiarity", format.number(last.familiarity2), "Tasks a pair, in the 30 days before it"],
    );
  },
};
