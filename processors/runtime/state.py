"""Declaring state, and holding that of one server or of the game."""

from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from typing import Any, Final, Generic, Literal, TypeVar

from processors.runtime.archive import PAGES, Archive, Page
from processors.runtime.codec import Codec, ModelCodec, RecordCodec, Upgrade
from processors.runtime.scalar_store import Change, Checkpointed, ScalarStore
from processors.runtime.store import LazyStore

T = TypeVar("T")

Scope = Literal["character", "server", "person", "game"]
"""The keys of `character` and `person` state are their ids, and it is erased with them."""


class Declared(Generic[T]):
    """A piece of state. Its name, its version and its records' names are the stored format.

    `kind` is a dataclass, a model or a scalar's type, and `records` names the dataclasses within
    it. Fields can be added with a default, removed or reordered freely. Any other change needs a
    new `version` and an `upgrade`. What is `kept` outlasts `retention.idle_player_days`. A
    character's records are archived while it is dormant, unless they are still `needed` then.
    """

    def __init__(
        self,
        name: str,
        scope: Scope,
        kind: type[T],
        records: dict[str, Any] | None = None,
        *,
        version: int = 1,
        upgrade: Upgrade | None = None,
        kept: bool = False,
        needed: bool = False,
    ) -> None:
        self.name = name
        self.scope: Scope = scope
        self.build: Callable[[], T] = kind
        self.version = version
        self.upgrade = upgrade
        self.kept = kept
        self.archived = scope == "character" and not needed
        own: dict[str, Any] = {"": kind} if is_dataclass(kind) else {}
        self.codec = RecordCodec(own | (records or {}))


ARCHIVE: Final = Declared(PAGES, "server", bytes)


class State:
    """Each piece is made, or restored, when it is first asked for."""

    def __init__(
        self,
        saved: dict[str, dict[str, bytes]] | None = None,
        checkpointed: dict[str, Checkpointed] | None = None,
    ) -> None:
        self._saved = saved or {}
        self._checkpointed = checkpointed or {}
        self._stores: dict[str, LazyStore[Any]] = {}
        self._scalars: dict[str, ScalarStore[Any]] = {}
        self._personal: list[Declared[Any]] = []
        self._archived: dict[str, LazyStore[Any]] = {}
        self._archive = Archive(self.scalars(ARCHIVE), self._revived)

    def store(self, declared: Declared[T], *, resident: bool = False) -> LazyStore[T]:
        """Records by key. Those of a `resident` store stay loaded, and may be held."""
        if (store := self._stores.get(declared.name)) is None:
            saved, checkpointed = self._open(declared)
            store = LazyStore(declared.codec, declared.build, saved, checkpointed, resident)
            if declared.archived and not resident:
                store.use_archive(self._archive, declared.name)
                self._archived[declared.name] = store
            self._stores[declared.name] = store
        return store

    def single(self, declared: Declared[T]) -> T:
        """One small record whose fields all have defaults. It may be held."""
        return self.store(declared, resident=True).get_or_create("")

    def models(self, declared: Declared[T], build: Callable[[], T]) -> LazyStore[T]:
        """Models by key, of the sort that `online_models.snapshot` can save."""
        return self.coded(declared, ModelCodec(build), build)

    def coded(self, declared: Declared[T], codec: Codec, build: Callable[[], T]) -> LazyStore[T]:
        """Values by key that have a codec of their own."""
        if (store := self._stores.get(declared.name)) is None:
            saved, checkpointed = self._open(declared)
            store = self._stores[declared.name] = LazyStore(codec, build, saved, checkpointed)
        else:
            store.rebuild(codec, build)
        return store

    def scalars(self, declared: Declared[T]) -> ScalarStore[T]:
        if (store := self._scalars.get(declared.name)) is None:
            saved, checkpointed = self._open(declared)
            store = ScalarStore(saved, checkpointed, packed=declared.name == PAGES)
            self._scalars[declared.name] = store
        return store

    def remove(self, key: str, *, spare_kept: bool = False) -> None:
        """Drop a character's or a person's state, timers included."""
        for declared in self._personal:
            if not (spare_kept and declared.kept):
                if declared.name in self._stores:
                    self._stores[declared.name].remove(key)
                else:
                    self._scalars[declared.name].remove(key)

    def unload(self, key: str) -> None:
        """Keep a character's or a person's state only as its bytes."""
        for declared in self._personal:
            if (store := self._stores.get(declared.name)) is not None:
                store.unload(key)

    def archive(self, keys: list[str]) -> None:
        """Compress these characters' records together. Nobody may still hold one."""
        page: Page = {}
        for name, store in self._archived.items():
            for key in keys:
                if (packed := store.take_serialized(key)) is not None:
                    page.setdefault(name, {})[key] = packed
        self._archive.add(page)

    def unload_unused(self, now: int) -> None:
        for store in self._stores.values():
            store.unload_unused(now)

    def take_changes(self) -> list[tuple[str, Iterator[Change]]]:
        """What changed in each piece since the last call."""
        pieces = [(name, store.take_changes()) for name, store in self._stores.items()]
        pieces += [(name, store.take_changes()) for name, store in self._scalars.items()]
        return [(name, changes) for name, changes in pieces if changes is not None]

    def export(self) -> tuple[dict[str, dict[str, bytes]], dict[str, Checkpointed]]:
        """The arguments for a state that takes its place."""
        pieces = [(name, store.export()) for name, store in self._stores.items()]
        pieces += [(name, store.export()) for name, store in self._scalars.items()]
        return (
            self._saved | {name: piece[0] for name, piece in pieces if piece[0]},
            {name: piece[1] for name, piece in pieces if piece[1]},
        )

    def _revived(self, name: str, key: str, packed: bytes) -> None:
        self._archived[name].put_serialized(key, packed)

    def _open(self, declared: Declared[T]) -> tuple[dict[str, bytes], Checkpointed]:
        if declared.scope in ("character", "person"):
            self._personal.append(declared)
        return self._saved.pop(declared.name, {}), self._checkpointed.pop(declared.name, {})
