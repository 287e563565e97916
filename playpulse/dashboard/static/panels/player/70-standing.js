import { get, has, thePlayer } from "../../lib/api.js";
import { badge, facts, filled, meter, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { VARIABLES } from "../../lib/segments.js";
import { ENOUGH, lines } from "../../lib/thin-data.js";

const below = (share, stays, color) => share != null && stays > 0
  ? lines(stays < ENOUGH, meter(share, format.percent(share), stays < ENOUGH ? "faint" : color), `Of ${format.plural(stays, "stay")}`) : null;

export default {
  title: "Among their peers",
  help: `The share of others' stays at the same levels that are below theirs, over their last ten levels. Under ${ENOUGH} stays it is grey.`,
  needs: "They have played too little to be compared or scored, or nobody else has been at their `level`.",
  span: 6,
  load: () => Promise.all(["percentiles", "clusters", "anomalies"].map((name) => get(`/player/${name}`, thePlayer()))),
  draw([percentiles, clusters, scores]) {
    const [cluster, score] = [clusters.at(-1), scores[0]];
    const indices = percentiles.filter((row) => row.index !== "grouped" || has("group"));
    return (indices.length > 0 || cluster || score) && [
      indices.length > 0 && table(indices, filled(indices, [
        ["Index", (row) => VARIABLES[row.index][0]],
        ["Everyone", (row) => below(row.everyone, row.peers, "blue")],
        ["Their class", (row) => below(row.in_class, row.class_peers, "teal")],
      ])),
      facts(
        [`Cluster at level ${cluster?.level}`, cluster && `${cluster.name}: ${cluster.description}`],
        ["Anomaly score", score && [`${format.fixed(1)(score.score)} `, score.flagged ? badge("Flagged", "bad") : badge("Ordinary")]],
      ),
    ];
  },
};
