"""Plain values by key, and the form in which every store reports its changes."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from processors.runtime.codec import pack, unpack

T = TypeVar("T")

Change = tuple[str, bytes | None, bytes | None]
"""A key, what the last checkpoint holds for it, and what the next must. None is nothing."""
Checkpointed = dict[str, bytes | None]
"""What the last checkpoint holds for the keys that may have changed since."""


class ScalarStore(Generic[T]):
    """For numbers and words, which are as small as their bytes and can't change in place."""

    def __init__(self, saved: dict[str, bytes], checkpointed: Checkpointed) -> None:
        self.items: dict[str, T] = {key: unpack(packed) for key, packed in saved.items()}
        """Only to be read. A restore changes its order."""
        self._checkpointed: dict[str, T | None] = {
            key: None if old is None else unpack(old) for key, old in checkpointed.items()
        }

    def export(self) -> tuple[dict[str, bytes], Checkpointed]:
        saved = {key: pack(value) for key, value in self.items.items()}
        return saved, {key: old for key, old, _ in self.take_changes() or iter([])}

    def put(self, key: str, value: T) -> None:
        if key not in self._checkpointed:
            self._checkpointed[key] = self.items.get(key)
        self.items[key] = value

    def remove(self, key: str) -> None:
        if key in self.items and self._checkpointed.setdefault(key, self.items.pop(key)) is None:
            del self._checkpointed[key]

    def take_changes(self) -> Iterator[Change] | None:
        if not self._checkpointed:
            return None
        changed = [(key, old, self.items.get(key)) for key, old in self._checkpointed.items()]
        self._checkpointed = {}
        return _packed(changed)


def _packed(changed: list[tuple[str, T | None, T | None]]) -> Iterator[Change]:
    for key, old, new in changed:
        if old != new:
            yield key, None if old is None else pack(old), None if new is None else pack(new)
