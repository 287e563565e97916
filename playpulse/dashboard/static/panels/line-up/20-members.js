import { choices, choose } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { empty, playerLink, table } from "../../lib/figures.js";
import { lineUp } from "../../lib/line-up.js";

const remove = ({ player }) => el("button.plain", {
  type: "button", onclick: () => choose({ member: choices("member").filter((member) => member !== player) }),
}, "Remove");

export default {
  title: "Members",
  help: "The prediction knows only size, diversities and familiarity, not the task or how high the levels are.",
  span: 6,
  load: lineUp,
  draw: ({ roster }) => (roster.length ? table(roster, [
    ["Character", playerLink],
    ["Class", (who) => who.class],
    ["Level", (who) => who.level, "number"],
    ["Change", remove, "number"],
  ]) : empty("Nobody yet", "Add two or more of the candidates.")),
};
