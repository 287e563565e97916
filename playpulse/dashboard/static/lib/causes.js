// Why a panel has nothing to show.

import { MAX_DAYS, choice, choices, choose, filters, has, isLongLog, status } from "./api.js";
import { el } from "./dom.js";
import { empty } from "./figures.js";

const TYPES = ["error", "purchase", "survey"];
const WORDS = { q: "the search", from: "the days from", to: "the days up to" };

const either = new Intl.ListFormat("en-US", { type: "disjunction" });
const named = (field) => (TYPES.includes(field) ? `\`${field}\` events` : `\`${field}\``);

/** Change choices that a control may be showing, which must then be made anew. */
export function clear(changes) {
  dispatchEvent(new Event("clear"));
  choose(changes);
}

function withButton(content, text, changes) {
  content.append(el("button", { type: "button", onclick: () => clear(changes) }, text));
  return content;
}

function described(name, value) {
  if (name === "tag") return `\`${value}\``;
  return name === "days" ? `the last ${value} days` : `${WORDS[name] ?? name} \`${value}\``;
}

/** What a log lacks of `fields`. Of those in an inner list, any one will do. */
export const lacking = (fields = []) => fields.filter((field) => ![field].flat().some(has)).flat();

/** The first cause that holds, for a panel's `fields`, `model`, `offset`, `narrowedBy` and `needs`. */
export function whyEmpty({ fields, model, offset, narrowedBy = [], unfiltered, needs }) {
  if (!status.newest) return empty("No events yet", needs);
  const absent = lacking(fields);
  if (absent.length) {
    return empty("The log lacks what this needs", `It has no ${either.format(absent.map(named))}. ${needs ?? ""}`);
  }
  if (offset && Number(choice(offset)) > 0) {
    return withButton(empty("This page is past the end of the list"), "Go to the first page", { [offset]: null });
  }
  if (status.switched_off.includes(model)) return empty("This analysis is switched off", `The settings have \`${model}.enabled = false\`.`);
  if (model && !status.ready.includes(model)) {
    return empty("The model is still warming up", "It has seen too few outcomes to predict. The Models page shows how far it has come.");
  }
  const names = [...unfiltered ? [] : Object.keys(filters()), ...narrowedBy];
  const given = names.flatMap((name) => choices(name).map((value) => [name, value]))
    .filter(([name, value]) => value && !(name === "days" && Number(value) === MAX_DAYS && !isLongLog()));
  if (!given.length) return empty("Nothing to show yet", needs);
  const advice = `There is nothing for ${given.map((pair) => described(...pair)).join(", ")}.`;
  // A panel that names no fields may be empty without the filters too.
  return withButton(empty("Nothing matches these filters", fields || !needs ? advice : `${advice} ${needs}`),
    "Clear the filters", Object.fromEntries(given.map(([name]) => [name, null])));
}
