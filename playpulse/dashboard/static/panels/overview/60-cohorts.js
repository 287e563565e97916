import { filters, get } from "../../lib/api.js";
import { heat, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const returned = (day) => [`Day ${day}`, (cohort) => {
  const share = cohort[`d${day}`];
  return share == null ? "" : heat(format.percent(share), share);
}, "number"];

export default {
  title: "Cohorts",
  help: "Of each day's new players, the share who played 1, 7 and 30 days later. Blank until that day is over.",
  needs: "This needs new players: send `created`, or a log longer than `web.veteran_days`.",
  span: 5,
  load: () => get("/cohorts", filters()),
  draw(cohorts) {
    const joined = cohorts.filter((cohort) => cohort.players).reverse();
    return joined.length > 0 && table(joined, [
      ["Joined", (cohort) => format.weekday(cohort.day)],
      ["Players", (cohort) => format.count(cohort.players), "number"],
      returned(1), returned(7), returned(30),
    ], { tall: true });
  },
};
