"""Which tags have few values, and which of those values may be named in a summary."""

from dataclasses import dataclass, field
from typing import Final

from mypy_extensions import mypyc_attr
from xxhash import xxh3_64_intdigest

from processors.play.character import Character
from processors.runtime.census import mark_of
from processors.runtime.state import Declared

MOST_TAGS: Final = 8
"""Besides the build and the platform."""
MOST_VALUES: Final = 256
LONGEST: Final = 100
DAYS_KEPT: Final = 8
MOST_NAMED: Final = 1_000


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Vocabulary:
    codes: dict[str, dict[str, int]] = field(default_factory=dict)
    """A digest of each watched value, by its tag."""
    last_days: dict[int, int] = field(default_factory=dict)
    """When each of those was last seen."""
    holders: dict[str, dict[int, tuple[int, int]]] = field(default_factory=dict)
    """By tag, the digests of values that only one player has had, with their `_marks`."""
    crowded: dict[str, None] = field(default_factory=dict)
    """The tags that have turned out to have many values."""
    day: int = 0


VOCABULARY: Final = Declared("patch_watch/tags", "server", Vocabulary)


class WatchedTags:
    """A value is watched once two players have had it, so a personal one is never passed on."""

    def __init__(self, known: Vocabulary, build: str, platform: str) -> None:
        self._known = known
        self._always = [build, platform]
        self._named: dict[int, dict[str, str]] = {}
        """The watched tags of the keys that were seen today."""

    def key(self, character: Character, learning: bool) -> int:
        """The same number for all characters whose watched tags are the same."""
        key = 0
        for name, value in character.tags.items():
            codes = self._known.codes.get(name)
            code = None if codes is None else codes.get(value)
            if code is not None:
                key ^= code
            elif learning or name in self._always:
                key ^= self._learn(name, value, character)
        return key

    def named(self, key: int, tags: dict[str, str]) -> tuple[int, dict[str, str]]:
        """What `watched` gives for the tags that have this key."""
        if (found := self._named.get(key)) is None:
            key, found = self.watched(tags, False)
            if len(self._named) < MOST_NAMED:
                self._named[key] = found
        return key, found

    def watched(self, tags: dict[str, str], coarse: bool) -> tuple[int, dict[str, str]]:
        """The key and the watched tags, or only the build and the platform among them."""
        known, key = self._known, 0
        found: dict[str, str] = {}
        for name in sorted(tags):
            codes = known.codes.get(name)
            code = None if codes is None else codes.get(tags[name])
            if code is not None and (not coarse or name in self._always):
                key ^= code
                found[name], known.last_days[code] = tags[name], known.day
        return key, found

    def forget_holders(self) -> None:
        self._known.holders = {}

    def begin_day(self, day: int) -> None:
        known = self._known
        if day != known.day:
            last, known.day, self._named = known.day, day, {}
            known.last_days = {c: d for c, d in known.last_days.items() if last - d < DAYS_KEPT}
            known.codes = {
                name: kept
                for name, codes in known.codes.items()
                if (kept := {value: c for value, c in codes.items() if c in known.last_days})
            }

    def _learn(self, name: str, value: str, holder: Character) -> int:
        known, always = self._known, name in self._always
        if not value or max(len(name), len(value)) > LONGEST or not name.isprintable():
            return 0
        if not always and (name in known.crowded or not self._has_room_for(name)):
            return 0
        code = xxh3_64_intdigest(f"{name}\n{value}".encode()) >> 4
        if not always and not self._is_shared(name, code, _marks(holder)):
            return 0
        codes = known.codes.setdefault(name, {})
        if len(codes) >= MOST_VALUES:
            if not always:
                known.crowded[name], self._named = None, {}
                del known.codes[name], known.holders[name]
            return 0
        codes[value], known.last_days[code] = code, known.day
        return code

    def _has_room_for(self, name: str) -> bool:
        codes = self._known.codes
        return name in codes or len([tag for tag in codes if tag not in self._always]) < MOST_TAGS

    def _is_shared(self, name: str, code: int, marks: tuple[int, int]) -> bool:
        holders = self._known.holders.setdefault(name, {})
        if len(holders) >= MOST_VALUES:
            holders.clear()
        first = holders.setdefault(code, marks)
        if first[0] == marks[0] or first[1] == marks[1]:
            return False
        del holders[code]
        return True


def _marks(character: Character) -> tuple[int, int]:
    """Of its account and of its device, so that a guest who has logged in is still one player."""
    guest = character.guest_digest
    device = mark_of(character.id) if guest is None else guest >> 30
    return mark_of(character.owner or character.id), device
