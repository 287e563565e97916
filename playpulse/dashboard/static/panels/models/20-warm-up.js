import { get } from "../../lib/api.js";
import { stats } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { el } from "../../lib/dom.js";

const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);

export default {
  title: "Warm-up",
  help: "A model gives no prediction until it has enough examples. Each server has its own.",
  needs: "Models report here about once a game day, when their events are in the log.",
  load: () => get("/models"),
  draw(models) {
    const families = [...Map.groupBy(models, (row) => row.model.split("/")[0])].map(([name, rows]) => {
      const [ready, all] = [sum(rows, "ready"), sum(rows, "shards")];
      const state = ready === all ? el("span.good", "Ready") : el("span.warn", ready ? "Partly ready" : "Warming up");
      const most = Math.max(...rows.map((row) => row.examples));
      return [format.heading(name), state, [el("div", `${ready} of ${all} models`), `Up to ${format.plural(most, "example")}`]];
    });
    return families.length > 0 && stats(...families);
  },
};
