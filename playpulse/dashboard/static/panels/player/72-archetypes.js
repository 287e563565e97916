import { get, thePlayer } from "../../lib/api.js";
import { chart } from "../../lib/chart.js";
import { el } from "../../lib/dom.js";
import { meter, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { NEEDS_FIT, daysOf, exemplar } from "../../lib/segments.js";

const SHOWN = 3;
const SLIGHT = 0.005;

export default {
  title: "Archetype mix",
  help: "Their curve as a blend of the game's most extreme players.",
  needs: `${NEEDS_FIT} A player is placed once they have played.`,
  span: 6,
  load: () => get("/player/archetypes", thePlayer()),
  draw({ archetypes, mix }) {
    if (!mix) return null;
    const weight = (row) => mix.weights[row.name];
    const blend = mix.curve.map((_, at) => archetypes.reduce((sum, row) => sum + weight(row) * row.curve[at], 0));
    const chief = archetypes.filter((row) => weight(row) >= SLIGHT).sort((a, b) => weight(b) - weight(a));
    return [
      chart({
        ...daysOf(archetypes[0]), height: 130,
        series: [{ name: "Player", values: mix.curve }, { name: "Their mix", values: blend, color: "teal", dashed: true }],
      }),
      table(chief.slice(0, SHOWN), [
        ["Archetype", (row) => [el("strong", row.name), ` ${format.words(row.description)}`]],
        ["Player", exemplar],
        ["Weight", (row) => meter(weight(row)), "number"],
      ]),
    ];
  },
};
