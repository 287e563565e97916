import { filters, get, status, url } from "../../lib/api.js";
import { whyEmpty } from "../../lib/causes.js";
import { chosen, paging, segments } from "../../lib/controls.js";
import { el } from "../../lib/dom.js";
import { filled, flowBadge, personLink, playerLink, riskMeter, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { RETURNED, hasReturned } from "../../lib/risk.js";

const WHO = [["playing", "Still playing"], ["gone", "Already gone"]];
const RANK = [["risk", "By risk"], ["spend", "By spending"]];

const EMPTY = {
  playing: { model: "churn", fields: [], needs: "Nobody who is still playing has been scored." },
  gone: { fields: [], needs: "Nobody has cancelled, or been away for the whole horizon." },
};

const page = () => paging("offset", 15);
const asked = () => ({ ...filters(), who: chosen("who", WHO), rank: chosen("rank", RANK) });
const download = el("a.button", { download: true }, "Export CSV");

/** A person in a session still has the score from before it. */
function why(row) {
  const text = format.words(row.reasons.join("; "));
  if (text.startsWith(RETURNED)) return el("div.good", text);
  return [text, hasReturned(row) && el("div.good", RETURNED)];
}

/** One who paid in a currency with no rate has no sum, but is still a payer. */
const spent = ({ recent_spend: sum, recent_purchases: purchases }) =>
  (sum || !purchases ? format.money(sum || null) : format.plural(purchases, "purchase"));

export default {
  title: "People to look at",
  help: "Spending is that of the last 30 days, on all their characters. The gone have no risk left, so the most recent come first.",
  controls: () => [segments("who", "Who", WHO), segments("rank", "Ranking", RANK), download],

  load() {
    download.href = url("/api/retention/players.csv", asked());
    return get("/retention/players", { ...asked(), ...page().params });
  },

  draw(players) {
    const rows = page().rows(players);
    const ifPlaying = (cell) => (row) => (asked().who === "playing" ? cell(row) : null);
    if (!rows.length) return whyEmpty({ offset: "offset", ...EMPTY[asked().who] });
    return [
      table(rows, filled(rows, [
        ["Person", (row) => personLink(row, row.account ?? row.player)],
        ["Last played", playerLink],
        ["Server", (row) => (status.servers.length > 1 ? row.server : null)],
        ["Level", (row) => format.count(row.level), "number"],
        ["Last seen", (row) => format.ago(row.last_seen)],
        ["Risk", ifPlaying((row) => riskMeter(row.risk))],
        ["Why", (row) => (row.reasons.length ? why(row) : null), "wrap"],
        ["Flow", (row) => flowBadge(row.flow)],
        ["Spent", spent, "number"],
        ["At risk", ifPlaying((row) => format.money(row.spend_at_risk || null)), "number"],
      ])),
      page().pager(players),
    ];
  },
};
