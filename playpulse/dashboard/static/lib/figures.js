// Tables, headline figures and the small marks that go in them.

import { status, url } from "./api.js";
import { el, prose } from "./dom.js";
import "./fitting.js";
import * as format from "./format.js";

const textOf = (content) => [content].flat(Infinity).map((one) => one?.textContent ?? (one || "")).join("");

/** A column is `[heading, row => cell, "number" | "wrap"]`. A `tall` table scrolls down, and a `matrix` sideways. */
export function table(rows, columns, { tall = false, matrix = false, chosen = () => false } = {}) {
  return el(`fitted-table.scroll.${tall ? "tall" : ""}.${matrix ? "matrix" : ""}`, { tabindex: tall && 0 }, el("table",
    el("thead", el("tr", columns.map(([heading, , kind = ""]) => el(`th.${kind}`, { scope: "col" }, heading)))),
    el("tbody", rows.map((row) => el(`tr.${chosen(row) ? "chosen" : ""}`,
      columns.map(([heading, cell, kind = ""]) =>
        el(`td.${kind}`, { "data-heading": textOf(heading) }, cell(row) ?? el("span.muted", format.DASH))))))));
}

/** Only the columns that have something in them. */
export const filled = (rows, columns) =>
  columns.filter(([, cell]) => rows.some((row) => ![null, undefined, "", format.DASH].includes(cell(row))));

/** Each is `[label, value, note]`. */
export function stats(...figures) {
  return el("dl.stats", figures.filter(Boolean).map(([label, value, note]) =>
    el("div.stat", el("dt", label), el("dd.value", value ?? format.DASH), note && el("dd.note", note))));
}

/** Each is `[label, value]`. Those with no value are left out. */
export function facts(...pairs) {
  const known = pairs.filter(([, value]) => value != null && value !== "" && value !== false);
  return el("dl.facts", known.map(([label, value]) => [el("dt", label), el("dd", value)]));
}

export function empty(title, advice) {
  return el("div.empty", el("strong", title), advice && el("p", prose(advice)));
}

export const columns = (...parts) => el("div.columns", parts);
export const part = (title, ...content) => el("div.stack", el("h3", title), content);
export const note = (text) => el("p.help", prose(text));
export const badge = (text, tone = "muted") => el(`span.badge.${tone}`, text);
export const heat = (text, strength) => el("span.heat", { "--heat": Math.min(strength, 1) }, text);

export function meter(share, text = format.percent(share), color = "blue") {
  return el("span.meter", el("i", { "--share": share, "--fill": `var(--${color})` }), el("span", text));
}

export const riskColor = (risk) => (risk >= 0.7 ? "rose" : risk >= 0.4 ? "amber" : "teal");
export const riskMeter = (risk) => (risk == null ? null : meter(risk, format.risk(risk), riskColor(risk)));

/** As on the Retention page. Their last risk is then no longer a forecast. */
export function isGone({ risk, risk_at: scored, last_seen: own, person_last_seen: seen = own }) {
  return (risk === 1 && scored >= seen) || Date.parse(status.newest) - Date.parse(seen) >= status.horizon_days * 86400e3;
}
export const standing = (who) => (isGone(who) ? badge("Gone") : riskMeter(who.risk));

const FLOW_TONES = { flow: "good", boredom: "warn", anxiety: "bad" };
export const flowBadge = (state) => state && badge(format.words(state), FLOW_TONES[state]);

export const playerUrl = (server, player) => url("/player", { server, player });

export function playerLink({ server, player, name }) {
  return [el("a", { href: playerUrl(server, player) }, name ?? player), name != null && el("small", player)];
}

export function personLink({ person }, text) {
  return person ? el("a", { href: url("/person", { person }) }, text) : null;
}

/** For a page about one thing, once that is known. */
export function nameThePage(title, purpose) {
  document.querySelector("h1").textContent = title;
  document.querySelector("#purpose").textContent = purpose.filter(Boolean).join(" · ");
  document.title = `${title} · playpulse`;
}

export function alertTable(alerts, { named = true } = {}) {
  const who = (alert) => (alert.player == null ? badge(alert.server ? `Server ${alert.server}` : "Whole game", "warn") : playerLink(alert));
  const why = (alert) => [
    el("div", format.words(alert.rule), alert.risk != null && el("small", `risk ${format.risk(alert.risk)}`)),
    el("div.help", alert.reasons.join("; ")),
    alert.link && el("a", { href: alert.link }, "See the chart"),
  ];
  return table(alerts, filled(alerts, [
    ["When", (alert) => [el("span.unbroken", `${format.date(alert.at)},`), " ", format.clock(alert.at)]],
    ["Who", (alert) => (named ? who(alert) : null)],
    ["Why", why, "wrap"],
    ["Status", (alert) => badge(format.words(alert.status), alert.status === "raised" ? "accent" : "muted")],
  ]), { tall: true });
}
