import { askedOfCohorts, BASIS, drawCurves, exported, THROUGH } from "../../lib/business.js";
import { select } from "../../lib/controls.js";
import * as format from "../../lib/format.js";
import { ENOUGH } from "../../lib/thin-data.js";

const report = exported("/business/retention", askedOfCohorts);

export default {
  title: "Retention curves",
  help: "Of the people who joined on the chosen days, the share who played on each day after. A cohort's day is blank until it is over for them all, "
    + `so choose earlier days for a longer curve. Grey figures and dashed lines rest on fewer than ${ENOUGH} people.`,
  needs: "This needs new players. Without `created` or `install`, a log's first `web.veteran_days` have no new players.",
  controls: () => [select("basis", "What a day is", BASIS), select("through", "Length of the curves", THROUGH), report.link],
  load: report.load,
  draw: (curves) => curves.length > 0 && drawCurves(curves, {
    field: "retention", from: 1, value: format.finePercent, unit: "Share who played",
    counts: (curve, day) => `${format.count(curve.returned[day])} of ${format.count(curve.people[day])}`,
    thin: (curve, day) => curve.people[day] < ENOUGH,
  }),
};
