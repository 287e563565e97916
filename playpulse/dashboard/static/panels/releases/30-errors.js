import * as format from "../../lib/format.js";
import { compared, comparisons, people, SHARE } from "../../lib/releases.js";

const look = {
  ...SHARE, harmful: true,
  counts: (side) => `${format.count(side.count)} of ${format.plural(side.out_of, "player-day")}, ${people(side.affected)}`,
};

/** Where no error has a name, their one row would only repeat that of any error. */
const distinct = (rows) => (rows.some((row) => row.name) ? rows : rows.slice(0, 1));

export default {
  title: "Errors",
  help: "The share of player-days with each error, the clearest change first. The intervals hold for all the names at once.",
  needs: "Neither build has had an error in these hours. Send `error` events, each with its name as `event`.",
  load: () => compared("errors"),
  draw: (answer) => answer.rows.length > 1 && comparisons("Error",
    distinct(answer.rows).map((row) => ({ ...row, look, label: row.name == null ? "Any error" : row.name || "With no name" })), answer, [answer.note]),
};
