"""The last hour's counts from all servers, which the search for a slice goes through again."""

from dataclasses import dataclass
from typing import Final

import msgspec
from mypy_extensions import mypyc_attr

from processors.people.patch_watch.slices import SEPARATOR, TAG, term
from processors.runtime.state import Declared, State
from schemas.settings.patch_watch import PatchWatchSettings
from schemas.summaries import CohortCounts, Counts
from schemas.time import HOUR, MINUTE

KEPT_FOR: Final = HOUR
MOST_CHARACTERS: Final = 4_000_000
ENOUGH_PLAY: Final = 50
LONGEST_WAIT: Final = 5 * MINUTE
"""Rates are judged once this many players were active or after this long, to spare a small game."""
NO_PLATFORM: Final = "-"

_decode: Final = msgspec.json.Decoder(Counts).decode


@mypyc_attr(acyclic=True)
class Cohort:
    """The counts of one minute on one server, for players with the same tags."""

    def __init__(self, server: str, counts: CohortCounts, build: str, platform: str) -> None:
        tags: dict[str, str] = counts.tags
        self.terms = [term("server", server), *[term(TAG + n, v) for n, v in tags.items()]]
        self.build = term(TAG + build, tags[build]) if build in tags else ""
        self.platform = term(TAG + platform, tags[platform]) if platform in tags else NO_PLATFORM
        self.active = float(counts.active)
        self.starts = float(counts.starts)
        self.online = float(counts.seconds) / 60
        self.purchases = float(counts.purchases)
        self.revenue = float(counts.revenue)
        self.attempts: list[tuple[str, int, float, float, int]] = counts.attempts
        self.errors: dict[str, tuple[int, int, int]] = counts.errors
        self.events: dict[str, int] = counts.events


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Places:
    """The kept summaries have the numbers from `first`, and those from `waiting` are unjudged."""

    first: int = 0
    waiting: int = 0
    end: int = 0
    size: int = 0
    waiting_size: int = 0
    waiting_play: float = 0.0
    waiting_since: int = 0
    whole_since: int = 0
    """No summary after this time has been dropped."""


PLACES: Final = Declared("patch_watch/inbox", "game", Places)
KEPT: Final = Declared("patch_watch/counts", "game", str)


class Inbox:
    def __init__(self, state: State, settings: PatchWatchSettings) -> None:
        self.places = state.single(PLACES)
        self._kept = state.scalars(KEPT)
        self._build: str = settings.build_tag
        self._platform: str = settings.platform_tag
        self._decoded: dict[int, list[Cohort]] = {}

    def add(self, began: int, server: str, body: str) -> list[Cohort]:
        places, cohorts = self.places, self._cohorts(server, body)
        text = SEPARATOR.join([str(began), body, server])
        if places.waiting == places.end:
            places.waiting_since = began
        self._kept.put(str(places.end), text)
        self._decoded[places.end] = cohorts
        places.end += 1
        places.size += len(text)
        places.waiting_size += len(text)
        for cohort in cohorts:
            places.waiting_play += cohort.active
        return cohorts

    @property
    def is_full(self) -> bool:
        return self.places.waiting_size > MOST_CHARACTERS // 2

    @property
    def is_waiting(self) -> bool:
        return self.places.waiting < self.places.end

    def is_due(self, now: int) -> bool:
        places = self.places
        waited = now - places.waiting_since >= LONGEST_WAIT
        return self.is_waiting and (waited or places.waiting_play >= ENOUGH_PLAY)

    def take(self, now: int) -> list[Cohort]:
        """What is waiting. What is too old for a search, or too much, is dropped."""
        places = self.places
        while places.first < places.waiting:
            text = self._kept.items[str(places.first)]
            began = int(text[: text.index(SEPARATOR)])
            if began > now - KEPT_FOR and places.size <= MOST_CHARACTERS:
                break
            self._kept.remove(str(places.first))
            places.first, places.size = places.first + 1, places.size - len(text)
            places.whole_since = began
        cohorts = self._read(places.waiting, 0)
        places.waiting, places.waiting_size, places.waiting_play = places.end, 0, 0.0
        self._decoded = {}
        return cohorts

    def clear(self) -> None:
        places = self.places
        for place in range(places.first, places.end):
            self._kept.remove(str(place))
        places.first = places.waiting = places.end
        places.size = places.waiting_size = places.whole_since = 0
        places.waiting_play, self._decoded = 0.0, {}

    def since(self, moment: int) -> list[Cohort]:
        return self._read(self.places.first, moment)

    def _read(self, first: int, moment: int) -> list[Cohort]:
        cohorts: list[Cohort] = []
        for place in range(first, self.places.end):
            began, body, server = self._kept.items[str(place)].split(SEPARATOR, 2)
            if int(began) >= moment:
                cohorts += self._decoded.get(place) or self._cohorts(server, body)
        return cohorts

    def _cohorts(self, server: str, body: str) -> list[Cohort]:
        return [Cohort(server, each, self._build, self._platform) for each in _decode(body).cohorts]
