"""Plain values by key, and the form in which every store reports its changes."""

from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from processors.runtime.codec import pack, unpack

T = TypeVar("T")

Change = tuple[str, bytes | None, bytes | None]
"""A key, what the last checkpoint holds for it, and what the next must. None is nothing."""
Checkpointed = dict[str, bytes | None]
"""What the last checkpoint holds for the keys that may have changed since."""


class ScalarStore(Generic[T]):
    """For numbers and words, which are as small as their bytes and can't change in place."""

    def __init__(
        self, saved: dict[str, bytes], checkpointed: Checkpointed, packed: bool = False
    ) -> None:
        """Values that are `packed` already stay as they are, so a restore need not copy them."""
        self._packed = packed
        self.items: dict[str, T] = {key: self._unpack(value) for key, value in saved.items()}
        """Only to be read. A restore changes its order."""
        self._checkpointed: dict[str, T | None] = {
            key: None if old is None else self._unpack(old) for key, old in checkpointed.items()
        }

    def export(self) -> tuple[dict[str, bytes], Checkpointed]:
        saved = {key: self._pack(value) for key, value in self.items.items()}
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
        return self._changes(changed)

    def _changes(self, changed: list[tuple[str, T | None, T | None]]) -> Iterator[Change]:
        for key, old, new in changed:
            if old != new:
                before = None if old is None else self._pack(old)
                yield key, before, None if new is None else self._pack(new)

    def _pack(self, value: Any) -> bytes:
        return value if self._packed else pack(value)

    def _unpack(self, value: bytes) -> Any:
        return value if self._packed else unpack(value)
