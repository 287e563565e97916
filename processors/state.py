"""A world's state, kept so that a checkpoint holds only what changed."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

import msgspec
from xxhash import xxh3_128_digest

from online_models import snapshot

T = TypeVar("T")

encode = msgspec.msgpack.Encoder().encode


class Keyed(Generic[T]):
    """Values by key, saved one to a record. A restore changes the order of `items`."""

    def __init__(self, items: dict[str, T]) -> None:
        self.items = items
        # The value says whether a checkpoint holds the key, and so needs a tombstone for it.
        self._changed: dict[str, bool] = {}

    def put(self, key: str, value: T) -> None:
        self._changed.setdefault(key, key in self.items)
        self.items[key] = value

    def touch(self, key: str) -> None:
        """Say that a value was changed in place."""
        self._changed.setdefault(key, True)

    def remove(self, key: str) -> None:
        if key in self.items:
            del self.items[key]
            if not self._changed.setdefault(key, True):
                del self._changed[key]

    def take_changes(self) -> Iterator[tuple[str, bytes | None]]:
        changed, self._changed = self._changed, {}
        for key in changed:
            yield key, encode(self.items[key]) if key in self.items else None


class State:
    """Named parts, each made or restored when a processor first asks for it."""

    def __init__(self, saved: dict[str, dict[str, bytes]] | None = None) -> None:
        self._saved = saved or {}
        self._keyed: dict[str, Keyed[Any]] = {}
        self._wholes: dict[str, tuple[Any, Callable[[Any], object]]] = {}
        self._digests: dict[str, bytes] = {}

    def keyed(self, name: str, kind: type[T]) -> Keyed[T]:
        if name not in self._keyed:
            decode = msgspec.msgpack.Decoder(kind).decode
            saved = self._saved.pop(name, {})
            self._keyed[name] = Keyed({key: decode(value) for key, value in saved.items()})
        return self._keyed[name]

    def single(self, name: str, kind: type[T]) -> T:
        """One small struct whose fields all have defaults. Its changes are found by comparing."""
        decoder: msgspec.msgpack.Decoder[T] = msgspec.msgpack.Decoder(kind)
        return self._whole(name, kind, lambda value: value, decoder.decode)

    def model(self, name: str, build: Callable[[], T]) -> T:
        """One model, of the sort that `online_models.snapshot` can save."""

        def restore(saved: bytes) -> T:
            model: T = snapshot.load(msgspec.msgpack.decode(saved), into=build())
            return model

        return self._whole(name, build, snapshot.dump, restore)

    def take_changes(self) -> Iterator[tuple[str, str, bytes | None]]:
        """Part, key and new value (None for a removal) of all that changed since the last call."""
        for name, keyed in self._keyed.items():
            for key, value in keyed.take_changes():
                yield name, key, value
        for name, (whole, plain) in self._wholes.items():
            value = encode(plain(whole))
            if self._digests.get(name) != (digest := xxh3_128_digest(value)):
                self._digests[name] = digest
                yield name, "", value

    def _whole(
        self,
        name: str,
        build: Callable[[], T],
        plain: Callable[[Any], object],
        restore: Callable[[bytes], T],
    ) -> T:
        if name not in self._wholes:
            saved = self._saved.pop(name, None)
            self._wholes[name] = (build() if saved is None else restore(saved[""]), plain)
        whole: T = self._wholes[name][0]
        return whole
