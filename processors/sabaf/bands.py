"""Samples of stayers' and leavers' strings by band of levels, and the SVMs that read them."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from mypy_extensions import mypyc_attr

from online_models import snapshot
from online_models.linear_svm import LinearSVM
from processors.sabaf.state import Case, Judgement
from processors.saving import Saved
from processors.world import World
from schemas.tables.models import ModelRow
from schemas.tables.sabaf import Verdict

if TYPE_CHECKING:
    from online_models.alignment import Aligner

FEATURES: Final = tuple(
    f"{a}_{b}" for a in ("global", "local") for b in ("mean", "median", "deviation")
)
LEVELS_APART: Final = 1_000
"""Higher levels have no band of their own, so the bands stay few."""
STAYERS_WAITING: Final = 8
MIN_STRINGS: Final = 3
RENEWAL: Final = 4
"""A full sample takes one string in this many. A faster one would shift under the SVMs."""


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Sample(Saved):
    """Oldest first."""

    players: list[str] = field(default_factory=list)
    strings: list[bytes] = field(default_factory=list)

    def add(self, player: str, string: bytes, size: int) -> None:
        self.players.append(player)
        self.strings.append(string)
        del self.players[:-size], self.strings[:-size]

    def without(self, player: str) -> list[bytes]:
        if player not in self.players:
            return self.strings
        return [s for owner, s in zip(self.players, self.strings, strict=True) if owner != player]

    def remove(self, player: str) -> None:
        self.strings = self.without(player)
        self.players = [owner for owner in self.players if owner != player]


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Band(Saved):
    stayers: Sample = field(default_factory=Sample)
    leavers: Sample = field(default_factory=Sample)
    lessons: int = 0
    """How many pairs of a leaver and a stayer the SVMs have learnt."""
    svms: Any = None


class Svms(NamedTuple):
    against_stayers: LinearSVM
    against_leavers: LinearSVM
    letter_counts: LinearSVM


class Bands:
    """A string counts in three bands: its level, the levels around it, and all levels."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._settings = world.settings.sabaf
        self._bands = world.state.keyed("sabaf/bands", Band)
        self._waiting = world.state.keyed("sabaf/waiting", Sample)
        self._svms: dict[str, Svms] = {}

    def judge(self, player: str, level: int, letters: bytes) -> Judgement | None:
        """By the narrowest band that has learnt enough, if any has."""
        for name in self._names(level):
            band = self._bands.items.get(name)
            if band is None or band.lessons < self._settings.min_leavers:
                continue
            if (features := self._features(band, player, letters)) is not None:
                first, second, baseline = map(LinearSVM.margin_one, self._svms_of(name), features)
                verdict: Verdict = "undecided"
                if (first > 0) == (second > 0):
                    verdict = "leaver" if first > 0 else "stayer"
                return Judgement(name, verdict, (first + second) / 2, baseline)
        return None

    def learn(self, case: Case) -> None:
        """Stayers far outnumber leavers, so each leaver is learnt with one, the newest."""
        for name in self._names(case.level):
            if (waiting := self._waiting.items.get(name)) is None:
                self._waiting.put(name, waiting := Sample())
            self._waiting.touch(name)
            if not case.left:
                waiting.add(case.player, case.letters, STAYERS_WAITING)
            elif waiting.players:
                self._learn_pair(name, case, waiting.players.pop(), waiting.strings.pop())

    def forget(self, player: str) -> None:
        for name, band in self._bands.items.items():
            for sample in (band.stayers, band.leavers):
                if player in sample.players:
                    sample.remove(player)
                    self._bands.touch(name)
        for name, sample in self._waiting.items.items():
            if player in sample.players:
                sample.remove(player)
                self._waiting.touch(name)

    def _names(self, level: int) -> tuple[str, ...]:
        """Narrowest first."""
        if level >= LEVELS_APART:
            return ("all",)
        first = level - level % self._settings.band_levels
        return str(level), f"{first}-{first + self._settings.band_levels - 1}", "all"

    def _learn_pair(self, name: str, leaver: Case, stayer: str, stayed: bytes) -> None:
        if (band := self._bands.items.get(name)) is None:
            self._bands.put(name, band := Band())
        self._bands.touch(name)
        of_leaver = self._features(band, leaver.player, leaver.letters)
        of_stayer = self._features(band, stayer, stayed)
        if of_leaver is not None and of_stayer is not None:
            svms = self._svms_of(name)
            for svm, left, kept in zip(svms, of_leaver, of_stayer, strict=True):
                svm.learn_one(left, True)
                svm.learn_one(kept, False)
            band.lessons += 1
            band.svms = snapshot.dump(svms)
            if band.lessons % RENEWAL == 0:
                self._report(name, band)
        size = self._settings.sample_size
        full = len(band.leavers.strings) >= size and len(band.stayers.strings) >= size
        if not full or band.lessons % RENEWAL == 0:
            band.leavers.add(leaver.player, leaver.letters, size)
            band.stayers.add(stayer, stayed, size)

    def _features(self, band: Band, player: str, letters: bytes) -> list[dict[str, float]] | None:
        """What each of the three SVMs reads."""
        samples = band.stayers.without(player), band.leavers.without(player)
        if min(map(len, samples)) < MIN_STRINGS:
            return None
        profiles = self._aligner.profiles(letters, *samples)
        counts = {chr(letter): float(letters.count(letter)) for letter in sorted(set(letters))}
        return [*(dict(zip(FEATURES, profile, strict=True)) for profile in profiles), counts]

    def _svms_of(self, name: str) -> Svms:
        if name not in self._svms:
            svms = Svms(LinearSVM(), LinearSVM(), LinearSVM())
            saved = self._bands.items[name].svms
            self._svms[name] = svms if saved is None else Svms(*snapshot.load(saved, into=svms))
        return self._svms[name]

    def _report(self, name: str, band: Band) -> None:
        world, ready = self._world, band.lessons >= self._settings.min_leavers
        for role, svm in self._svms_of(name)._asdict().items():
            weights = svm.weights | {"intercept": svm.intercept}
            model, step = f"sabaf/{name}/{role}", world.clock.step
            world.emit(ModelRow(world.server, model, world.now, svm.examples, ready, weights, step))

    @cached_property
    def _aligner(self) -> Aligner:
        from online_models.alignment import Aligner

        scoring = self._settings
        return Aligner(scoring.match, scoring.mismatch, scoring.gap, scoring.pairs)
