import { dayMarks, withBuilds } from "../../lib/builds.js";
import { chart } from "../../lib/chart.js";
import * as format from "../../lib/format.js";
import { ENOUGH } from "../../lib/thin-data.js";

const STATES = { flow: "teal", boredom: "amber", anxiety: "rose" };
const sessions = (day) => day.flow + day.boredom + day.anxiety;

export default {
  title: "Flow states",
  help: `Boredom is tasks far easier than peers take on; anxiety is far harder ones, or many failures. A day of under ${ENOUGH} sessions is pale.`,
  needs: "Send tasks with `level`, and with `challenge` or `outcome`.",
  fields: ["level", ["challenge", "outcome"]],
  span: 4,
  load: () => withBuilds("/flow"),
  draw: ([days, builds]) => days.length > 0 && chart({
    unit: "of sessions", x: days.map((day) => day.day), label: format.day, heading: format.weekday,
    value: format.percent, max: 1, height: 180,
    marks: dayMarks(builds, days), outOf: ["Sessions", days.map(sessions)],
    series: Object.entries(STATES).map(([state, color]) => ({
      name: format.words(state), type: "bar", stack: true, color,
      values: days.map((day) => day[state] / sessions(day)),
    })),
  }),
};
