// What the panels of the Mentoring page share: their reports, and a difference from players with no role.

import { choice, filters, get } from "./api.js";
import * as format from "./format.js";
import { lines } from "./thin-data.js";

export const summary = () => get("/mentoring", { ...filters(), class: choice("class") });
export const comparison = () => get("/mentoring/comparison", { ...filters(), class: choice("class") });

export const NAMES = { apprentice: "Apprentices", mentor: "Mentors", both: "Both roles" };

const points = (share) => format.signed(100 * share);
const LOOKS = { efficiency: [format.change, ""], success: [points, " pts"] };

export const amount = (index, { value }) => LOOKS[index][0](value) + LOOKS[index][1];
export const interval = (index, { low, high }) => `${LOOKS[index][0](low)} to ${LOOKS[index][0](high)}`;
export const counts = ({ players, peers }) => `${format.plural(players, "player")} against ${format.count(peers)}`;

export function differenceCell(index, difference) {
  if (!difference?.players) return null;
  const sides = `${format.count(difference.players)} against ${format.count(difference.peers)}`;
  return difference.value == null ? lines(true, "Too few", sides)
    : lines(difference.verdict === "thin", amount(index, difference), interval(index, difference), sides);
}
