"""A world's state, kept so that a checkpoint holds only what changed."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from xxhash import xxh3_128_digest

from online_models import snapshot
from processors.crowd import Crowd
from processors.keyed import Changes, Keyed
from processors.saving import check, encode, pack, unpack

T = TypeVar("T")


class State:
    """Named parts, each made or restored when a processor first asks for it."""

    def __init__(self, saved: dict[str, dict[str, bytes]] | None = None) -> None:
        self.crowds: dict[str, Crowd[Any]] = {}
        self._saved = saved or {}
        self._keyed: dict[str, Keyed[Any]] = {}
        self._wholes: dict[str, tuple[Any, Callable[[Any], bytes]]] = {}
        self._digests: dict[str, bytes] = {}

    def keyed(self, name: str, _kind: type[T]) -> Keyed[T]:
        if name not in self._keyed:
            saved = self._saved.pop(name, {})
            self._keyed[name] = Keyed({key: unpack(value) for key, value in saved.items()})
        return self._keyed[name]

    def crowd(self, name: str, kind: type[T]) -> Crowd[T]:
        if name not in self.crowds:
            saved = self._saved.pop(name, {})
            for packed in saved.values():
                check(packed, kind)
            self.crowds[name] = Crowd(saved)
        return self.crowds[name]

    def single(self, name: str, kind: type[T]) -> T:
        """One small record whose fields all have defaults. Its changes are found by comparing."""
        return self._whole(name, kind, pack, unpack)

    def model(self, name: str, build: Callable[[], T]) -> T:
        """One model, of the sort that `online_models.snapshot` can save."""

        def restore(saved: bytes) -> T:
            model: T = snapshot.load(msgspec.msgpack.decode(saved), into=build())
            return model

        return self._whole(name, build, lambda model: encode(snapshot.dump(model)), restore)

    def take_changes(self) -> list[tuple[str, Changes]]:
        """What changed in each part since the last call."""
        parts = [(name, keyed.take_changes()) for name, keyed in self._keyed.items()]
        parts += [(name, crowd.take_changes()) for name, crowd in self.crowds.items()]
        for name, (whole, save) in self._wholes.items():
            value = save(whole)
            if self._digests.get(name) != (digest := xxh3_128_digest(value)):
                self._digests[name] = digest
                parts.append((name, iter([("", value)])))
        return parts

    def _whole(
        self,
        name: str,
        build: Callable[[], T],
        save: Callable[[Any], bytes],
        restore: Callable[[bytes], T],
    ) -> T:
        if name not in self._wholes:
            saved = self._saved.pop(name, None)
            self._wholes[name] = (build() if saved is None else restore(saved[""]), save)
        whole: T = self._wholes[name][0]
        return whole
