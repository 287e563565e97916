import { get, theParty } from "../../lib/api.js";
import { heat, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { MAX_MEMBERS } from "../../lib/line-up.js";

export default {
  title: "Familiarity",
  help: "The group tasks that each pair has shared, in this party or any other.",
  span: 6,
  async load() {
    const roster = (await get("/party", theParty())).roster.slice(0, MAX_MEMBERS);
    return { roster, pairs: await get("/groups/shared", { server: theParty().server, member: roster.map((who) => who.player) }) };
  },
  draw({ roster, pairs }) {
    const most = Math.max(1, ...pairs.map((pair) => pair.tasks));
    const shared = (one, other) => {
      const tasks = pairs.find((pair) => pair.player === one.player && pair.companion === other.player)?.tasks ?? 0;
      return one === other ? null : heat(format.count(tasks), tasks / most);
    };
    const name = (who) => who.name ?? who.player;
    return table(roster, [["", name], ...roster.map((other) => [name(other), (who) => shared(who, other), "number"])], { tall: true });
  },
};
