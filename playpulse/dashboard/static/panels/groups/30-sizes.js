import { choice, get } from "../../lib/api.js";
import { SHARES_NEAR_ONE, chart } from "../../lib/chart.js";
import { columns } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

export default {
  title: "Outcomes by group size",
  help: "Whatever days are chosen. Grey is solo play at the same levels, or on the same tasks.",
  needs: "Send group tasks with `xp` or `outcome`.",
  span: 8,
  load: () => get("/groups/sizes", { server: choice("server") }),
  draw(sizes) {
    const values = (field) => sizes.map((size) => size[field]);
    const draw = (title, unit, together, alone, type, axis) => values(together).some((value) => value != null) && chart({
      title, unit, x: values("size"), xName: "Members", heading: (size) => `${size} members`, ...axis,
      detail: (at) => format.plural(sizes[at].tasks, "task"),
      series: [
        { name: "Group", type, values: values(together) },
        { name: "Solo", values: values(alone), type, color: "faint" },
      ],
    });
    const charts = [
      draw("Efficiency", "XP a minute each", "member_efficiency", "solo_efficiency", "bar"),
      draw("Success", "of members", "success", "solo_success", "line", SHARES_NEAR_ONE),
    ].filter(Boolean);
    return charts.length > 0 && columns(charts);
  },
};
