// What the Segments page and a player's page both say of the batch fits.

import { chosen, segments } from "./controls.js";
import { playerLink } from "./figures.js";
import * as format from "./format.js";

const DAY_MILLIS = 86_400_000;

export const METHODS = [["sivm", "SIVM"], ["kmeans", "k-means"], ["cmeans", "c-means"], ["nmf", "NMF"], ["pca", "PCA"]];
export const method = () => ({ method: chosen("method", METHODS) });
export const chooseMethod = () => segments("method", "Method", METHODS);

export const NEEDS_FIT = "Run `playpulse cluster`.";

export const VARIABLES = {
  efficiency: ["XP a minute", format.number],
  busyness: ["Tasks a minute", format.fixed(2)],
  success: ["Success", format.percent],
  challenge_gap: ["Challenge less level", format.signed],
  grouped: ["Tasks in a group", format.percent],
  group_size: ["Group size", format.fixed(1)],
  mentor: ["As mentor", format.percent],
  apprentice: ["As apprentice", format.percent],
};

/** The player whose curve an archetype is. The row's `name` is not theirs. */
export const exemplar = ({ server, player }) => playerLink({ server, player });

/** The part of a chart that is the days of a basis curve. */
export function daysOf({ align, first_day: first, curve, measure }) {
  const levels = measure === "level";
  const shared = { x: curve.map((_, at) => first + at), whole: levels, unit: levels ? "level" : "hours played" };
  return align === "calendar"
    ? { ...shared, label: (day) => format.day(day * DAY_MILLIS) }
    : { ...shared, xName: "Days since first seen", heading: (day) => `Day ${day}` };
}
