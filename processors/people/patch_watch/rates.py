"""Judges the failures, errors, named events and purchases of every watched slice."""

from dataclasses import dataclass, field
from typing import Final

from mypy_extensions import mypyc_attr

from processors.people.patch_watch.baselines import DAYS_KEPT, Baseline, Baselines
from processors.people.patch_watch.builds import Builds
from processors.people.patch_watch.evidence import needed
from processors.people.patch_watch.inbox import NO_PLATFORM, Cohort
from processors.people.patch_watch.incidents import Incident, Incidents
from processors.people.patch_watch.slices import covers, term
from processors.people.patch_watch.strata import RARE, UNNAMED, Strata, place_terms
from processors.runtime.state import Declared
from schemas.time import DAY, HOUR

MOST_NAMES: Final = 200
UNLEARNT_FOR: Final = 6 * HOUR
"""A fault that lasts longer is learnt, as it may have come to stay."""

JUDGED: Final = 0
EXPLAINED: Final = 1
LASTING: Final = 2


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Names:
    """The watched errors and events: when each was first and last seen, and how often."""

    began: int = 0
    errors: dict[str, tuple[int, int, int]] = field(default_factory=dict)
    events: dict[str, tuple[int, int, int]] = field(default_factory=dict)

    def forget(self, now: int) -> None:
        self.errors, self.events = _kept(self.errors, now), _kept(self.events, now)


NAMES: Final = Declared("patch_watch/names", "game", Names)


@mypyc_attr(acyclic=True)
class Sample:
    def __init__(self) -> None:
        self.exposure = 0.0
        self.starts = 0.0
        self.count = 0.0
        self.trials = 0.0
        self.expected = 0.0

    def add(self, exposure: float, starts: float, count: float, trials: float) -> None:
        self.exposure += exposure
        self.starts += starts
        self.count += count
        self.trials += trials


Samples = dict[tuple[int, str, str], Sample]
"""By whether an incident explains them, and two terms."""


class Rates:
    """One step. The whole game and a new build are expected to do as their platforms have done."""

    def __init__(
        self,
        baselines: Baselines,
        builds: Builds,
        names: Names,
        incidents: Incidents,
        threshold: float,
        began: int,
    ) -> None:
        self.alarms: list[Baseline] = []
        self._baselines = baselines
        self._builds = builds
        self._names = names
        self._incidents = incidents
        self._threshold = threshold
        self._began = began

    def judge(self, cohorts: list[Cohort]) -> None:
        self._names.began = self._names.began or self._began
        self._judge_failures(cohorts)
        self._judge_named("errors", cohorts)
        self._judge_named("events", cohorts)
        for measure in ("errors", "purchases"):
            incidents = self._incidents.of(measure)
            slices: Samples = {}
            pairs: Samples = {}
            for cohort in cohorts:
                mode = self._mode(incidents, cohort.terms)
                count = cohort.purchases if measure == "purchases" else 0.0
                if measure == "errors":
                    for name, players in cohort.errors.items():
                        if self._mode(incidents, [*cohort.terms, term("error", name)]) == mode:
                            count += players[1]
                _spread(slices, pairs, mode, cohort, cohort.active, cohort.starts, count, 0.0)
            self._judge(measure, "", slices, pairs)

    def _judge_failures(self, cohorts: list[Cohort]) -> None:
        incidents, strata = self._incidents.of("failures"), Strata(self._baselines, self._began)
        slices: Samples = {}
        pairs: Samples = {}
        for cohort in cohorts:
            for task, level, trials, failures, _ in cohort.attempts:
                stratum, mode = strata.of(task, level), JUDGED
                if incidents:
                    mode = self._mode(incidents, [*cohort.terms, *place_terms(task, level)])
                for what in stratum.counts_in:
                    _sample(slices, mode, what, "").add(trials, 0.0, failures, trials)
                if exposure := trials * stratum.share:
                    _spread(slices, pairs, mode, cohort, exposure, 0.0, failures, trials)
                    if stratum.level:
                        _sample(slices, mode, stratum.level, "").add(
                            exposure, 0.0, failures, trials
                        )
        self._judge("failures", "", slices, pairs)

    def _judge_named(self, measure: str, cohorts: list[Cohort]) -> None:
        """Each name in the whole game, on each platform and in each build."""
        errors, now = measure == "errors", self._began
        known, dimension = self._names.errors if errors else self._names.events, measure[:-1]
        incidents = self._incidents.of(measure)
        counts: dict[str, Samples] = {}
        for cohort in cohorts:
            for name in list(cohort.errors) if errors else list(cohort.events):
                if name and (name in known or len(known) < MOST_NAMES):
                    count = cohort.errors[name][0] if errors else cohort.events[name]
                    born, _, times = known.get(name, (now, now, 0))
                    known[name] = (born, now, times + count)
                    mode = self._mode(incidents, [*cohort.terms, term(dimension, name)])
                    found = counts.setdefault(name, {})
                    _sample(found, mode, cohort.platform, cohort.build).count += count
        play: Samples = {}
        for cohort in cohorts if known else []:
            sample = _sample(play, JUDGED, cohort.platform, cohort.build)
            sample.add(cohort.active, cohort.starts, 0.0, 0.0)
        for name, seen in known.items():
            what, found = term(dimension, name), counts.get(name, {})
            # A fall in one slice shows in the others, and an event of a few days may simply end.
            passing = self._names.began + HOUR < seen[0] > seen[1] - DAYS_KEPT * DAY
            skipped = not errors and (passing or any(what in each.terms for each in incidents))
            self._judge_name(measure, what, play, found, skipped, errors and now - seen[0] < DAY)

    def _judge_name(
        self, measure: str, what: str, play: Samples, found: Samples, skipped: bool, new: bool
    ) -> None:
        slices: Samples = {}
        pairs: Samples = {}
        for part in (play, found):
            for key, more in part.items():
                mode = LASTING if skipped else key[0]
                _sample(pairs, mode, key[1], key[2]).add(
                    more.exposure, more.starts, more.count, 0.0
                )
                for who in [key[1], key[2]] if key[2] else [key[1]]:
                    _sample(slices, mode, what, who).add(
                        more.exposure, more.starts, more.count, 0.0
                    )
                    if new:
                        self._seed(what, who)
        self._judge(measure, what, slices, pairs)

    def _seed(self, what: str, who: str) -> None:
        """An error that is new has been absent for all the play so far."""
        baselines, now = self._baselines, self._began
        if baselines.get("errors", what, who, now) is None:
            added, every = (
                baselines.add("errors", what, who, now),
                baselines.get("errors", "", who, now),
            )
            if added is not None and every is not None:
                added.past.add(every.past.exposure, every.past.starts, 0.0)

    def _judge(self, measure: str, what: str, slices: Samples, pairs: Samples) -> None:
        pooled: Samples = {}
        for key, pair in pairs.items():
            platform = self._baselines.get(measure, what, key[1], self._began)
            if key[0] == JUDGED and platform is not None and platform.past.exposure:
                new = self._builds.is_new(key[2], key[1], self._began)
                for who in ["", key[2]] if new else [""]:
                    sample = _sample(pooled, JUDGED, what, who)
                    sample.add(pair.exposure, pair.starts, pair.count, pair.trials)
                    sample.expected += platform.expected(pair.exposure, pair.starts)
        for key, sample in pooled.items():
            if (baseline := self._baseline(measure, what, key[2])) is not None:
                self._test(baseline, sample, sample.expected)
        for key, sample in slices.items():
            if (baseline := self._baseline(measure, key[1], key[2])) is None:
                continue
            if key[0] == JUDGED and key not in pooled and baseline.past.exposure:
                self._test(baseline, sample, baseline.expected(sample.exposure, sample.starts))
            baseline.this_hour.add(sample.exposure, sample.starts, sample.count)
            if key[0] != EXPLAINED:
                baseline.held.add(sample.exposure, sample.starts, sample.count)
                baseline.learn(self._began)

    def _test(self, baseline: Baseline, sample: Sample, expected: float) -> None:
        baseline.sums.add(baseline.measure, sample.count, expected, sample.trials, self._began)
        evidence = baseline.sums.evidence()
        if evidence > self._threshold and baseline.what not in (RARE, UNNAMED):
            size = self._baselines.families.items[baseline.family]
            if evidence >= needed(self._threshold, size):
                self.alarms.append(baseline)

    def _baseline(self, measure: str, what: str, who: str) -> Baseline | None:
        baselines, now = self._baselines, self._began
        return baselines.get(measure, what, who, now) or baselines.add(measure, what, who, now)

    def _mode(self, incidents: list[Incident], terms: list[str]) -> int:
        for each in incidents:
            if covers(each.terms, terms):
                return EXPLAINED if self._began - each.found < UNLEARNT_FOR else LASTING
        return JUDGED


def _sample(samples: Samples, mode: int, first: str, second: str) -> Sample:
    found = samples.get((mode, first, second))
    if found is None:
        found = samples[mode, first, second] = Sample()
    return found


def _spread(
    slices: Samples,
    pairs: Samples,
    mode: int,
    cohort: Cohort,
    exposure: float,
    starts: float,
    count: float,
    trials: float,
) -> None:
    _sample(pairs, mode, cohort.platform, cohort.build).add(exposure, starts, count, trials)
    for who in cohort.terms:
        _sample(slices, mode, "", who).add(exposure, starts, count, trials)
    if cohort.platform == NO_PLATFORM:
        _sample(slices, mode, "", NO_PLATFORM).add(exposure, starts, count, trials)


def _kept(names: dict[str, tuple[int, int, int]], now: int) -> dict[str, tuple[int, int, int]]:
    """Without those unseen for a week and, if there is no room, without the rarest quarter."""
    kept = [name for name, seen in names.items() if now - seen[1] < DAYS_KEPT * DAY]
    if len(kept) >= MOST_NAMES:
        kept = sorted(kept, key=lambda name: -names[name][2])[: MOST_NAMES * 3 // 4]
    return {name: names[name] for name in kept}
