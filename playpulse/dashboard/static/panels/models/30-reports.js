import { get } from "../../lib/api.js";
import { lacking } from "../../lib/causes.js";
import { chosen, segments } from "../../lib/controls.js";
import { el, prose } from "../../lib/dom.js";
import { empty, note, part, table } from "../../lib/figures.js";
import * as format from "../../lib/format.js";
import { explainColumns } from "../../lib/model-words.js";
import { ENOUGH, greyed } from "../../lib/thin-data.js";

const TOPICS = { enjoyment: "Fun and quit", sabaf: "Sequence alignment" };
const ONLY_WITH = { enjoyment: ["survey"], forecasts: ["level"], groups: ["group"], sabaf: ["level"] };
const SIZES = ["scores", "levels", "tasks", "leavers", "stayers", "scored"];

const isThin = (row) => SIZES.some((name) => typeof row[name] === "number" && row[name] < ENOUGH);

// One column can hold errors in XP a minute and in shares, so each value has its own precision.
const measured = (value) => format.fixed(Math.abs(value) >= 100 ? 1 : 3)(value);

function column(rows, name) {
  const numbers = rows.map((row) => row[name]).filter((value) => typeof value === "number");
  if (!numbers.length) {
    const long = rows.some((row) => String(row[name]).length > 40);
    return [format.heading(name), (row) => (name === "week" ? el("span.unbroken", format.day(row.week)) : row[name]?.toString()), long ? "wrap" : ""];
  }
  const shown = numbers.every(Number.isInteger) ? format.count : measured;
  return [format.heading(name), (row) => shown(row[name]), "number"];
}

function section({ title, rows, note: reading }) {
  if (!rows.length) return part(prose(title), empty("Nothing to judge yet", reading));
  const columns = Object.keys(rows[0]).map((name) => column(rows, name));
  return el("div.report", part(prose(title), reading && note(reading), table(rows, greyed(isThin, columns), { tall: rows.length > 12 })));
}

export default {
  title: "Every model against its baselines",
  help: `The tables of \`playpulse evaluate\`. Grey rows rest on under ${ENOUGH} cases.`,
  async load() {
    const topics = (await get("/evaluations")).filter((topic) => !lacking(ONLY_WITH[topic]).length)
      .map((topic) => [topic, TOPICS[topic] ?? format.heading(topic)]);
    return { topics, sections: await get("/evaluation", { topic: chosen("topic", topics) }) };
  },
  controls: ({ topics }) => segments("topic", "Topic", topics),
  draw: ({ sections }) => [sections.map(section), explainColumns(sections.flatMap(({ rows }) => Object.keys(rows[0] ?? {})))],
};
