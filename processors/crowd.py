"""Values by key, about one for each player, of which most lie unused for hours.

Those sleep as their saved bytes, at a tenth of the size. Whether a value slept changes no result.
"""

from collections.abc import Callable
from typing import Final, Generic, TypeVar

from processors.keyed import Changed, Changes
from processors.saving import pack, unpack
from schemas.time import MINUTE

T = TypeVar("T")

TURN: Final = 40 * MINUTE
"""A value sleeps once it has gone unused for one to two of these."""
LEAST_RESTED: Final = 50


class Crowd(Generic[T]):
    """No value may be held outside from one record to the next: it may sleep, or be saved."""

    def __init__(self, saved: dict[str, bytes]) -> None:
        self._used: dict[str, T] = {}
        self._unused: dict[str, T] = {}
        """Awake, but not used in this turn."""
        self._asleep = saved
        self._turned_at = 0
        self._arrivals = 0
        self._changed = Changed()
        self._owed: dict[str, bool] = {}
        """Keys that the checkpoint in hand has yet to be given."""
        self._paid: dict[str, bytes | None] = {}

    def __len__(self) -> int:
        return len(self._used) + len(self._unused) + len(self._asleep)

    def __contains__(self, key: str) -> bool:
        return key in self._used or key in self._unused or key in self._asleep

    @property
    def awake(self) -> int:
        return len(self._used) + len(self._unused)

    def names(self) -> list[str]:
        return [*self._used, *self._unused, *self._asleep]

    def get(self, key: str) -> T | None:
        if self._owed:
            self._pay(key)
        value = self._used.get(key)
        if value is None:
            if key in self._unused:
                value = self._used[key] = self._unused.pop(key)
            elif key in self._asleep:
                value = self._used[key] = unpack(self._asleep.pop(key))
                self._arrivals += 1
        return value

    def need(self, key: str) -> T:
        value = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def put(self, key: str, value: T) -> None:
        self._changed.note(key, self._drop(key))
        self._used[key] = value
        self._arrivals += 1

    def touch(self, key: str) -> None:
        """Say that a value was changed in place."""
        self._changed.note(key, True)

    def remove(self, key: str) -> None:
        if self._drop(key):
            self._changed.note_removal(key)

    def mentioning(self, text: str, matters: Callable[[T], bool]) -> list[tuple[str, T]]:
        """The values that hold this text where it matters, by key. The others stay asleep."""
        encoded = pack(text)
        keys = [
            key for key, value in [*self._used.items(), *self._unused.items()] if matters(value)
        ]
        for key, packed in self._asleep.items():
            if encoded in packed and matters(unpack(packed)):
                keys.append(key)
        return [(key, self.need(key)) for key in sorted(keys)]

    def rest(self, now: int) -> None:
        """Put some to sleep: more than have woken since the last call, but not all at once."""
        budget, self._arrivals = LEAST_RESTED + 2 * self._arrivals, 0
        if now - self._turned_at < TURN:
            return
        while self._unused and budget:
            key, value = self._unused.popitem()
            self._asleep[key] = pack(value)
            budget -= 1
        if not self._unused:
            self._used, self._unused, self._turned_at = {}, self._used, now

    def take_changes(self) -> Changes:
        """The values as they are now, however much later the iterator is run to its end."""
        self._owed = self._changed.take()
        return self._payments(list(self._owed))

    def _payments(self, keys: list[str]) -> Changes:
        for key in keys:
            self._pay(key)
            yield key, self._paid.pop(key)

    def _pay(self, key: str) -> None:
        if key in self._owed:
            del self._owed[key]
            value = self._used.get(key, self._unused.get(key))
            self._paid[key] = self._asleep.get(key) if value is None else pack(value)

    def _drop(self, key: str) -> bool:
        if self._owed:
            self._pay(key)
        if key in self._used:
            del self._used[key]
            return True
        return self._unused.pop(key, None) is not None or self._asleep.pop(key, None) is not None
