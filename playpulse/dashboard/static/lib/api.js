// The JSON API, and the page's address, which holds every choice so that links can be shared.

export const status = {};

/** Whether the log has ever held a field, such as "class". Until that is known, it may have. */
export const has = (field) => status.fields?.includes(field) ?? true;

export function url(path, params = {}) {
  const pairs = Object.entries(params).flatMap(([name, value]) =>
    [value].flat().filter((one) => one != null && one !== "").map((one) => [name, one]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

const pending = new Map();
const excerpts = new WeakMap();

/** Which part of a large store an answer, or a list or object of answers, was made from. */
export const covered = (data) => [data, ...Object.values(data ?? {})].map((one) => excerpts.get(one)).find(Boolean);

/** Panels that ask the same thing at once share one request, so they must not change its answer. */
export function get(path, params) {
  const address = url(`/api${path}`, params);
  if (!pending.has(address)) pending.set(address, ask(address).finally(() => pending.delete(address)));
  return pending.get(address);
}

/** Whether whoever is logged in has a scope, such as "edit". The server checks it again. */
export const may = (scope) => document.querySelector("main").dataset.scopes.split(" ").includes(scope);

/** Change something. A refusal is thrown with its reason, and its status as the cause. */
export const send = (path, body, method = "POST") =>
  ask(`/api${path}`, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

async function ask(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The dashboard's server is not answering.");
  });
  // Reloading after a refused change would throw away what was typed.
  if (response.status === 401 && !options) location.reload();
  if (response.ok) {
    const [answer, covers] = [await response.json(), response.headers.get("Playpulse-Covers")];
    if (covers) excerpts.set(answer, covers);
    return answer;
  }
  const failure = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(failure.detail, { cause: response.status });
}

export const choice = (name) => new URLSearchParams(location.search).get(name);
export const choices = (name) => new URLSearchParams(location.search).getAll(name);

/** Put choices in the address, and reload the panels. Lists return to their first page. */
export function choose(changes) {
  const names = [...new URLSearchParams(location.search).keys()];
  const kept = names.filter((name) => !name.endsWith("offset")).map((name) => [name, choices(name)]);
  history.replaceState(null, "", url(location.pathname, { ...Object.fromEntries(kept), ...changes }));
  dispatchEvent(new Event("choice"));
}

/** The most days that a report covers. They are all time unless the log is longer. */
export const MAX_DAYS = 1100;
export const isLongLog = () => Date.parse(status.today) - Date.parse(status.first_day) >= MAX_DAYS * 86400e3;

const PARAMETERS = { server: ["server"], season: ["season"], class: ["class"], dates: ["from", "to", "days"], tags: ["tag"] };

/** The page's chosen filters as parameters. For a route that takes only some, name them: `filters("server", "tags")`. */
export function filters(...only) {
  const kinds = only.length ? only : document.querySelector("main").dataset.filters.split(" ");
  const names = kinds.flatMap((filter) => PARAMETERS[filter] ?? []);
  return Object.fromEntries(names.map((name) => [name, choices(name)]));
}

/** On a player's page, the parameters that name them. */
export const thePlayer = () => ({ server: choice("server"), player: choice("player") });

/** On a person's page, or a character's, the parameters that name the person. */
export const thePerson = () => ({ ...thePlayer(), account: choice("account"), person: choice("person") });

/** On a party's page, the parameters that name it. */
export const theParty = () => ({ server: choice("server"), party: choice("party") });
