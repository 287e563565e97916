import { MAX_DAYS, choice, filters, get } from "../../lib/api.js";
import { pooled } from "../../lib/cohorts.js";
import { el } from "../../lib/dom.js";
import { heat, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { ENOUGH } from "../../lib/thin-data.js";

const DAYS = [1, 7, 30];

const returned = (day) => [`Day ${day}`, (cohort) => {
  const { share, players } = pooled(cohort.parts ?? [cohort], day);
  if (share == null) return "";
  const lines = [format.percent(share), el("div.help", `${format.count(share * players)} of ${format.count(players)}`)];
  return players < ENOUGH ? el("div.thin", lines) : heat(lines, share);
}, "number"];

export default {
  title: "Cohorts",
  help: "Of each day's new players, the share who played 1, 7 and 30 days later, on any device or server. "
    + `Blank until that day is over, and grey for fewer than ${ENOUGH}.`,
  needs: "This needs new players: send `created`, or a log longer than `web.veteran_days`.",
  span: 6,
  // The cohorts whose day 30 falls in the last days joined before those.
  load: () => get("/cohorts", { ...filters(), days: Math.min(Number(choice("days") ?? 30) + (choice("to") ? 0 : 30), MAX_DAYS) }),
  draw(cohorts) {
    const joined = cohorts.filter((cohort) => cohort.players).reverse();
    const all = { players: joined.reduce((sum, cohort) => sum + cohort.players, 0), parts: joined };
    return joined.length > 0 && table([all, ...joined], [
      ["Joined", (cohort) => (cohort.day ? format.weekday(cohort.day) : el("strong", `Since ${format.day(joined.at(-1).day)}`))],
      ["Players", (cohort) => format.count(cohort.players), "number"],
      ...DAYS.map(returned),
    ], { tall: true });
  },
};
