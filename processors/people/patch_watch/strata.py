"""How hard each task is, so that a change in what people play is not taken for a fault."""

from typing import Final

from mypy_extensions import mypyc_attr

from processors.people.patch_watch.baselines import Baselines
from processors.people.patch_watch.slices import term
from schemas.summaries import NO_LEVEL

UNNAMED: Final = "unnamed"
RARE: Final = "rare"
"""These stand for the attempts with no task or level, and for those at tasks seldom played."""
WITH_TASKS: Final = " with tasks"
LEAST_ATTEMPTS: Final = 30
LEAST_RARE_ATTEMPTS: Final = 1_000
"""New stages are rare at first too. Only a steady stream of rare tasks has a rate of its own."""


def place_terms(task: str, level: int) -> list[str]:
    terms = [term("task", task)] if task else []
    return terms if level == NO_LEVEL else [*terms, term("level", str(level))]


@mypyc_attr(acyclic=True)
class Stratum:
    def __init__(self, counts_in: list[str], share: float, level: str) -> None:
        self.counts_in = counts_in
        """The baselines that take its attempts as they are."""
        self.share = share
        """Of failures, or 0 if that is not known yet."""
        self.level = level
        """The level's baseline, if it has a task too."""


class Strata:
    """An attempt is expected to go as others at its task have gone, or else at its level."""

    def __init__(self, baselines: Baselines, now: int) -> None:
        self._baselines = baselines
        self._now = now
        self._found: dict[tuple[str, int], Stratum] = {}

    def of(self, task: str, level: int) -> Stratum:
        found = self._found.get((task, level))
        if found is None:
            terms = place_terms(task, level) or [UNNAMED]
            counts_in, share = terms[:1], self._share(terms[0], LEAST_ATTEMPTS)
            if not share and terms[0] != UNNAMED:
                counts_in, share = [terms[0], RARE], self._share(RARE, LEAST_RARE_ATTEMPTS)
            # A level has one baseline for attempts with a task, and one for those without.
            within = terms[1] + WITH_TASKS if len(terms) > 1 else ""
            found = self._found[task, level] = Stratum(counts_in, share, within)
        return found

    def _share(self, what: str, least: int) -> float:
        baseline = self._baselines.get("failures", what, "", self._now)
        if baseline is None or baseline.past.exposure < least:
            return 0.0
        return (baseline.past.count + 0.5) / (baseline.past.exposure + 1)
