import { choice, get, theParty } from "../../lib/api.js";
import { nameThePage, stats } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const NAMED = 4;

export default {
  essential: true,
  load: () => get("/party", theParty()),
  draw({ name, size, roster, tasks, efficiency, success, recent: [last] }) {
    const names = roster.slice(0, NAMED).map((who) => who.name ?? who.player).join(", ");
    nameThePage(size > NAMED ? `${names} and ${format.count(size - NAMED)} more` : names, [
      name && `Group ${name}`, `${format.plural(tasks, "task")} together`, `Server ${choice("server") ?? "main"}`,
    ]);
    return stats(
      ["Efficiency", format.number(efficiency), "XP a minute, in all"],
      ["Success", format.percent(success), "Members who don't fail"],
      ["Level diversity", format.number(last.level_diversity), "Mean gap between two"],
      ["Class diversity", format.fixed(2)(last.class_diversity), "0 if all are of one class"],
      ["Pairs who have met", format.percent(last.familiarity1), "Before their last task"],
      ["Familiarity", format.number(last.familiarity2), "Tasks a pair, in 30 days"],
    );
  },
};
