import { get, theParty } from "../../lib/api.js";
import { empty, heat, note, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const SHOWN = 24;

export default {
  title: "Familiarity",
  help: "The group tasks that each pair has shared, in this party or any other.",
  span: 6,
  async load() {
    const { size, roster: all } = await get("/party", theParty());
    const roster = all.slice(0, SHOWN);
    return { size, roster, pairs: await get("/groups/shared", { server: theParty().server, member: roster.map((who) => who.player) }) };
  },
  draw({ size, roster, pairs }) {
    if (!pairs.length) return empty("No familiarity is kept", "A group larger than `groups.max_familiar_size` has none.");
    const most = Math.max(1, ...pairs.map((pair) => pair.tasks));
    const shared = (one, other) => {
      const tasks = pairs.find((pair) => pair.player === one.player && pair.companion === other.player)?.tasks ?? 0;
      return one === other ? null : heat(format.count(tasks), tasks / most);
    };
    const name = (who) => who.name ?? who.player;
    return [
      table(roster, [["", name], ...roster.map((other) => [name(other), (who) => shared(who, other), "number"])], { tall: true, matrix: true }),
      size > SHOWN && note(`These are the first ${SHOWN} of ${format.count(size)} members.`),
    ];
  },
};
