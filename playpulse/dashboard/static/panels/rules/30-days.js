import { filters, get } from "../../lib/api.js";
import { chart, PALETTE } from "../../lib/chart.js";
import * as format from "../../lib/format.js";

export default {
  title: "Alerts a day",
  help: "By rule, held-out and shadow ones included.",
  needs: "Alerts appear when a rule fires, such as on a high churn risk once the model has warmed up.",
  span: 12,
  load: () => get("/rules/days", filters()),
  draw({ days, rules }) {
    const named = Object.entries(rules);
    if (named.length > PALETTE.length) {
      const rest = named.splice(PALETTE.length - 1);
      named.push(["all others", days.map((_, at) => rest.reduce((sum, [, counts]) => sum + counts[at], 0))]);
    }
    return named.length > 0 && chart({
      unit: "alerts", x: days, label: format.day, heading: format.weekday, value: format.count, whole: true,
      series: named.map(([name, values]) => ({ name: format.words(name), type: "bar", stack: true, values })),
    });
  },
};
