import { get, thePlayer } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { badge, facts, meter, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { VARIABLES } from "../../lib/segments.js";

const below = (share, stays, color) => share != null && stays > 0
  ? [meter(share, format.percent(share), color), el("small", `of ${format.count(stays)}`)] : null;

export default {
  title: "Among their peers",
  help: "The share of others at the same levels who are below them, over their last ten levels.",
  needs: "They have played too little, or nobody else has been at their `level`.",
  span: 6,
  load: () => Promise.all(["percentiles", "clusters", "anomalies"].map((name) => get(`/player/${name}`, thePlayer()))),
  draw([percentiles, clusters, scores]) {
    const [cluster, score, flag] = [clusters.at(-1), scores[0], scores.find((row) => row.flagged)];
    return (percentiles.length > 0 || cluster || score) && [
      percentiles.length > 0 && table(percentiles, [
        ["Index", (row) => VARIABLES[row.index][0]],
        ["Everyone", (row) => below(row.everyone, row.peers, "blue")],
        ["Their class", (row) => below(row.in_class, row.class_peers, "teal")],
      ]),
      facts(
        [`Cluster at level ${cluster?.level}`, cluster && `${cluster.name}: ${cluster.description}`],
        ["Anomaly score", score && [`${format.fixed(1)(score.score)} `, score.flagged ? badge("Flagged", "bad") : badge("Ordinary")]],
        ["Last flag", flag && `${format.words(flag.reason)} (${format.ago(flag.at)})`],
      ),
    ];
  },
};
