"""Values by key. A store finds out by itself what has changed, so no caller can forget to say."""

from collections.abc import Callable, Iterator
from typing import Final, Generic, TypeVar

from processors.runtime.archive import Archive
from processors.runtime.codec import Codec
from processors.runtime.scalar_store import Change, Checkpointed
from schemas.time import MINUTE

T = TypeVar("T")

TURN: Final = 40 * MINUTE
"""A value is unloaded once it has gone unused for one or two of these."""
LEAST_UNLOADED: Final = 50


class LazyStore(Generic[T]):
    """Keeps values serialized, at a tenth of their size, and loads those that are asked for.

    Whatever was handed out may have been changed, so a checkpoint serializes it and compares.
    Hence a value must not be held from one record to the next, unless the store is `resident`.
    """

    def __init__(
        self,
        codec: Codec,
        build: Callable[[], T],
        saved: dict[str, bytes],
        checkpointed: Checkpointed,
        resident: bool = False,
    ) -> None:
        self._codec = codec
        self._build = build
        self._resident = resident
        self._serialized = saved
        """Has every key that is not archived. A loaded value may be newer than its bytes."""
        self._used: dict[str, T] = {}
        self._unused: dict[str, T] = {}
        """Loaded, but not asked for since the last turn or checkpoint."""
        self._checkpointed = checkpointed
        self._pending_snapshot: Checkpointed = {}
        """The keys that the checkpoint in hand has yet to be given."""
        self._snapshots: list[Change] = []
        self._turned_at = 0
        self._loads = 0
        self._archive: Archive | None = None
        self._name = ""
        if resident:
            self._used = {key: codec.decode(packed) for key, packed in saved.items()}

    def __len__(self) -> int:
        archived = 0 if self._archive is None else self._archive.sizes.get(self._name, 0)
        return len(self._serialized) + archived

    @property
    def loaded(self) -> int:
        return len(self._used) + len(self._unused)

    def names(self) -> list[str]:
        """In no fixed order: a restore changes it."""
        archived = [] if self._archive is None else self._archive.names(self._name)
        return self.unarchived() + archived

    def unarchived(self) -> list[str]:
        return list(self._serialized)

    def values(self) -> list[T]:
        """In no fixed order. This loads them all."""
        if self._resident:
            return list(self._used.values())
        return [self.need(key) for key in self.names()]

    def get(self, key: str) -> T | None:
        value = self._used.get(key)
        if value is not None or not self._has(key):
            return value
        self._note(key)
        value = self._unused.pop(key, None)
        if value is None:
            value = self._codec.decode(self._serialized[key])
            self._loads += 1
        self._used[key] = value
        return value

    def peek(self, key: str) -> T | None:
        """A value that is only to be read. It stays where it is, and costs no checkpoint."""
        value = self._used.get(key)
        if value is not None or (value := self._unused.get(key)) is not None:
            return value
        packed = self._serialized.get(key)
        if packed is None and self._archive is not None:
            packed = self._archive.peek(self._name, key)
        return None if packed is None else self._codec.decode(packed)

    def need(self, key: str) -> T:
        value = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def get_or_create(self, key: str) -> T:
        value = self.get(key)
        if value is None:
            value = self._build()
            self.put(key, value)
        return value

    def put(self, key: str, value: T) -> None:
        known = self._has(key)
        self._note(key)
        self._unused.pop(key, None)
        self._used[key] = value
        if not known:
            self._serialized[key] = b""
            self._loads += 1

    def remove(self, key: str) -> None:
        if self._has(key):
            self._note(key)
            del self._serialized[key]
            self._used.pop(key, None)
            self._unused.pop(key, None)
            if self._checkpointed[key] is None:
                del self._checkpointed[key]

    def use_archive(self, archive: Archive, name: str) -> None:
        self._archive, self._name = archive, name

    def take_serialized(self, key: str) -> bytes | None:
        """Remove a value, for the archive."""
        if key not in self._serialized:
            return None
        value = self._used.get(key)
        if value is None:
            value = self._unused.get(key)
        packed = self._serialized[key] if value is None else self._codec.encode(value)
        self.remove(key)
        return packed

    def put_serialized(self, key: str, packed: bytes) -> None:
        self._note(key)
        self._serialized[key] = packed

    def holding(self, content: bytes) -> list[T]:
        """The values that may hold these bytes, in the order of their keys. No other is loaded."""
        assert self._archive is None
        found = [
            key
            for key, packed in self._serialized.items()
            if content in packed or key in self._used or key in self._unused
        ]
        return [self.need(key) for key in sorted(found)]

    def rebuild(self, codec: Codec, build: Callable[[], T]) -> None:
        """From now on, load and create the values in another way."""
        self._unload_all()
        self._codec, self._build = codec, build

    def export(self) -> tuple[dict[str, bytes], Checkpointed]:
        """All that another store needs to take its place."""
        if self._resident:
            for key in self._used:
                self._note(key)
        self._unload_all()
        saved = self._serialized
        return saved, {key: old for key, old in self._checkpointed.items() if old != saved.get(key)}

    def unload(self, key: str) -> None:
        """For a value that will not be needed soon. Nobody may still hold it."""
        if not self._resident and (value := self._used.pop(key, None)) is not None:
            self._serialized[key] = self._codec.encode(value)

    def unload_unused(self, now: int) -> None:
        """Unload more than were loaded since the last call, but not all at once."""
        budget, self._loads = LEAST_UNLOADED + 2 * self._loads, 0
        if now - self._turned_at >= TURN and not self._resident and self.loaded:
            self._unload(budget)
            if not self._unused:
                self._used, self._unused, self._turned_at = {}, self._used, now

    def take_changes(self) -> Iterator[Change] | None:
        """The changes as they are now, however much later the iterator is run to its end."""
        if self._resident:
            for key in self._used:
                self._note(key)
        if not self._checkpointed:
            return None
        self._pending_snapshot, self._checkpointed = self._checkpointed, {}
        changes = self._changes(list(self._pending_snapshot))
        if self._resident:
            return iter(list(changes))
        self._unused |= self._used
        self._used = {}
        return changes

    def _changes(self, keys: list[str]) -> Iterator[Change]:
        for key in keys:
            self._snapshot(key)
            while self._snapshots:
                yield self._snapshots.pop()

    def _has(self, key: str) -> bool:
        """An archived key is revived first, in all its stores."""
        if key in self._serialized:
            return True
        if self._archive is None or key not in self._archive.places:
            return False
        self._archive.revive(key)
        return key in self._serialized

    def _note(self, key: str) -> None:
        """The key's value is about to be handed out, replaced or removed."""
        if self._pending_snapshot:
            self._snapshot(key)
        if key not in self._checkpointed:
            self._checkpointed[key] = self._serialized.get(key)

    def _snapshot(self, key: str) -> None:
        if key in self._pending_snapshot:
            before = self._pending_snapshot.pop(key)
            value = (self._used if self._resident else self._unused).get(key)
            if value is not None:
                self._serialized[key] = self._codec.encode(value)
            if (after := self._serialized.get(key)) != before:
                self._snapshots.append((key, before, after))

    def _unload_all(self) -> None:
        self._unused |= self._used
        self._used = {}
        self._unload(len(self._unused))

    def _unload(self, most: int) -> None:
        for _ in range(min(most, len(self._unused))):
            key, value = self._unused.popitem()
            if key in self._checkpointed or key in self._pending_snapshot:
                self._serialized[key] = self._codec.encode(value)
