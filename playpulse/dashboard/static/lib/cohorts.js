/** The share who came back on `day` (1, 7 or 30), over the cohorts for which that day is over. */
export function pooled(cohorts, day) {
  const judged = cohorts.filter((cohort) => cohort[`d${day}`] != null);
  const players = judged.reduce((sum, cohort) => sum + cohort.players, 0);
  const returned = judged.reduce((sum, cohort) => sum + cohort.players * cohort[`d${day}`], 0);
  return { players, share: players ? returned / players : null };
}
