"""Values by key, saved one to a record, and only when they have changed."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from processors.saving import pack

T = TypeVar("T")

Changes = Iterator[tuple[str, bytes | None]]
"""Each key with its new value, or None for a removal."""


class Changed:
    """Which keys a checkpoint must write or remove."""

    def __init__(self) -> None:
        # The value says whether a checkpoint holds the key, and so needs a tombstone for it.
        self.keys: dict[str, bool] = {}

    def note(self, key: str, was_there: bool) -> None:
        if key not in self.keys:
            self.keys[key] = was_there

    def note_removal(self, key: str) -> None:
        if not self.keys.setdefault(key, True):
            del self.keys[key]

    def take(self) -> dict[str, bool]:
        keys, self.keys = self.keys, {}
        return keys


class Keyed(Generic[T]):
    """For values that are few or small. A restore changes the order of `items`."""

    def __init__(self, items: dict[str, T]) -> None:
        self.items = items
        self._changed = Changed()

    def put(self, key: str, value: T) -> None:
        self._changed.note(key, key in self.items)
        self.items[key] = value

    def touch(self, key: str) -> None:
        """Say that a value was changed in place."""
        self._changed.note(key, True)

    def remove(self, key: str) -> None:
        if key in self.items:
            del self.items[key]
            self._changed.note_removal(key)

    def take_changes(self) -> Changes:
        items = self.items
        return iter([(k, pack(items[k]) if k in items else None) for k in self._changed.take()])
