import { get } from "../../lib/api.js";
import { chart } from "../../lib/chart.js";
import { el } from "../../lib/dom.js";
import { badge, note } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { NEEDS_FIT, chooseMethod, daysOf, exemplar, method } from "../../lib/segments.js";

const archetype = (row) => el("div.stack",
  chart({ ...daysOf(row), title: row.name, height: 130, series: [{ name: row.name, type: "area", values: row.curve }] }),
  el("p.help", `${format.words(row.description)}. Weighs most for ${format.plural(row.players, "player")}. `,
    row.player != null && ["This is ", exemplar(row), "."],
    !row.possible && badge("Not a possible curve", "warn")));

export default {
  title: "Archetypes",
  help: "Every player's curve is a mix of these, over all servers and tags. SIVM's are real players, the most extreme ones.",
  needs: NEEDS_FIT,
  controls: chooseMethod,
  load: () => get("/segments/archetypes", method()),
  draw: (fit) => fit.length > 0 && [el("div.columns.three", fit.map(archetype)), note(`Fitted on ${format.time(fit[0].fitted)}.`)],
};
