import { choice, filters, get } from "../../lib/api.js";
import { SHARES_NEAR_ONE, chart } from "../../lib/chart.js";
import { columns } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

const SEGMENTS = { neither: "faint", mentor: "blue", apprentice: "teal", both: "amber" };

export default {
  title: "How each segment does",
  help: "Players by the roles that they took at a level. Compare within a band, since pace rises with level.",
  needs: "Send tasks with `level`, `role`, `xp` and `outcome`. Only complete levels count.",
  load: () => get("/mentoring", { ...filters(), class: choice("class") }),
  draw({ band, segments }) {
    const x = [...new Set(segments.map((row) => row.level))];
    const draw = (index, unit, type, axis) => chart({
      title: format.words(index), unit, x, xName: "Levels", ...axis,
      label: (low) => (band > 1 ? `${low}–${low + band - 1}` : String(low)),
      series: Object.entries(SEGMENTS).map(([segment, color]) => ({
        name: format.words(segment), type, color,
        values: x.map((level) => segments.find((row) => row.level === level && row.segment === segment)?.[index]),
      })),
    });
    return x.length > 0 && columns(draw("efficiency", "XP a minute", "bar"), draw("success", "of tasks", "line", SHARES_NEAR_ONE));
  },
};
