import { get, may, status } from "../../lib/api.js";
import { el } from "../../lib/dom.js";
import { empty, note } from "../../lib/figures.js";
import * as format from "../../lib/format.js";

// The page refreshes itself, and must not close what is being read.
const opened = new Map();

const example = ({ at, origin, reason, text, cut }) => el("div.reject",
  el("div", reason), el("div.help", `${format.time(at)} · ${origin}`),
  text != null && el("pre", text || "(empty)", cut && "…"));

const group = ({ cause, records, newest, examples }, at) => el("details",
  { open: opened.get(cause) ?? at === 0, ontoggle: ({ target }) => opened.set(cause, target.open) },
  el("summary", el("strong", format.words(cause)), el("span.muted", ` · ${format.plural(records, "record")}, the newest on ${format.time(newest)}`)),
  el("div.stack", examples.map(example),
    records > examples.length && note(`These are the newest ${examples.length}. \`playpulse dead-letters\` lists the rest.`)));

const WAYS_BACK = {
  replay: "To take them in, mend the mapping and run `playpulse replay --replace` on all the logs. Only a log that was rejected whole can be replayed without it.",
  live: "To take them in, mend the mapping and run `playpulse resend`. Those that it accepts leave this list. One that arrives again in any other way stays.",
};
const wayBack = () => status.writer !== "the demo" && note(WAYS_BACK[status.writer === "replay" ? "replay" : "live"]);

export default {
  title: "Dead letters",
  help: "Records that could not be used, by cause, on all servers.",
  load: () => get("/health/dead-letters"),
  draw: (causes) => (causes.length ? [
    el("div", causes.map(group)),
    wayBack(),
    !may("edit") && note("A record may hold details that the mapping would have dropped, so only those who may edit see its text."),
  ] : empty("No rejected record is waiting")),
};
