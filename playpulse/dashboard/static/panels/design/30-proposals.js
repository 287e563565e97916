import { filters, get } from "../../lib/api.js";
import { chosen, segments } from "../../lib/controls.js";
import { badge, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const AGAINST = [["nearby", "Nearby levels"], ["curve", "Whole curve"]];
const TONES = { slow: "warn", fast: "accent", even: "muted" };
const FIELDS = { nearby: ["local_verdict", "smoothed_xp"], curve: ["verdict", "proposed_xp"] };

export default {
  title: "Proposed XP",
  help: "What would even out each level, the most uneven first.",
  needs: "Send tasks with `level` and `xp`.",
  span: 6,
  controls: () => segments("against", "Judged against", AGAINST),
  load: () => get("/design/curve", filters()),
  draw(curve) {
    const [verdict, proposed] = FIELDS[chosen("against", AGAINST)];
    const gap = (level) => Math.abs(Math.log(level[proposed] / level.xp));
    const judged = curve.filter((level) => level[verdict]).sort((a, b) => gap(b) - gap(a));
    return judged.length > 0 && table(judged, [
      ["Level", (level) => level.level],
      ["Verdict", (level) => badge(format.words(level[verdict]), TONES[level[verdict]])],
      ["Takes", (level) => format.duration(level.seconds), "number"],
      ["XP now", (level) => format.count(level.xp), "number"],
      ["Proposed", (level) => format.count(level[proposed]), "number"],
      ["Change", (level) => format.change(level[proposed] / level.xp - 1), "number"],
    ], { tall: true });
  },
};
