"""Deleting a player's rows, and remembering by keyed hash not to take them again."""

from __future__ import annotations

import hmac
import json
import re
import secrets
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from xxhash import xxh3_64_intdigest

from schemas.erasure import ERASED, Erasure
from schemas.event import Event
from schemas.shard import STEPS
from schemas.table import Row, Table
from schemas.tables import all_tables
from schemas.wall_clock import now_millis
from sinks.connection import StoreError
from sinks.ddl import columns, data_table

if TYPE_CHECKING:
    from sinks.store import Store

Kind = Literal["player", "account"]

NAMING_ONE = ("partner",)
NAMING_SEVERAL = ("members", "dead", "active_elsewhere")
"""Columns that name players in rows that are about others."""

EVERY_SERVER = ""
PER_STATEMENT = 200
_BETWEEN_IDS = re.compile(r"[\s\"',;|=&:{}\[\]]+")


class _Refusal(Row):
    key: str
    digest: str
    server: str
    at: int
    recorded: int
    shard: int


class ErasureList:
    """Whose events must not come back, and up to when."""

    def __init__(self, entries: Iterable[Sequence[str | int]] = ()) -> None:
        self._until: dict[tuple[object, object], dict[object, int]] = defaultdict(dict)
        for key, digest, server, at in entries:
            self._until[key, digest][server] = int(at)
        self._keys = sorted({str(key) for key, _ in self._until})
        self._look_up = lru_cache(maxsize=200_000)(self._servers)

    @classmethod
    def load(cls, store: Store, recorded_before: int | None = None) -> ErasureList:
        entries = store.query(
            "SELECT key, digest, server, max(at) FROM erasures WHERE recorded < %(before)s "
            "GROUP BY key, digest, server",
            {"before": recorded_before or 2**62},
        )
        return cls(entries.rows)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def covers(self, event: Event) -> bool:
        """Whether the event is an erased player's, from before they were erased."""
        return event.type != "erase" and (
            self._erased("player", event.player, event)
            or self._erased("account", event.account, event)
        )

    def covers_partner(self, event: Event) -> bool:
        return self._erased("player", event.partner, event)

    def mentions(self, raw: bytes) -> bool:
        """Whether a record that is no valid event has an erased id among its words."""
        words = _BETWEEN_IDS.split(raw[:10_000].decode(errors="replace"))
        return any(self._look_up(kind, word) for word in words for kind in ("player", "account"))

    def _erased(self, kind: Kind, name: str | None, event: Event) -> bool:
        if name is None or not (until := self._look_up(kind, name)):
            return False
        return event.ts <= max(until.get(event.server, 0), until.get(EVERY_SERVER, 0))

    def _servers(self, kind: str, name: str) -> dict[object, int]:
        found = (self._until.get((key, _digest(key, kind, name)), {}) for key in self._keys)
        return {server: at for servers in found for server, at in servers.items()}


def erase(store: Store, erasures: Sequence[Erasure]) -> None:
    """Start deleting these players' rows. Doing it again is harmless."""
    # Versions of two shards can't be compared, so each shard's order is about its own rows.
    for shard in sorted({order.version // STEPS for order in erasures}):
        _erase(store, [order for order in erasures if order.version // STEPS == shard], shard)


def _erase(store: Store, erasures: Sequence[Erasure], shard: int) -> None:
    for first in range(0, len(erasures), PER_STATEMENT):
        batch = erasures[first : first + PER_STATEMENT]
        for table in all_tables():
            for where, change in _changes(table, batch, shard):
                if store.query(f"SELECT 1 FROM {data_table(table)} WHERE {where} LIMIT 1").rows:
                    store.execute(f"ALTER TABLE {data_table(table)} {change} WHERE {where}")
    refuse(store, "player", [(order.player, order.server, order.at) for order in erasures], shard)


def refuse(store: Store, kind: Kind, names: Sequence[tuple[str, str, int]], shard: int = 0) -> None:
    """Drop the dead letters that name these ids, and keep their events up to a time out."""
    if not names:
        return
    _delete_dead_letters(store, sorted({name for name, _, _ in names}))
    known = store.query("SELECT key FROM erasures ORDER BY recorded, key LIMIT 1").rows
    key = known[0][0] if known else secrets.token_hex(16)
    now = now_millis()
    entries = [
        _Refusal(key, _digest(key, kind, name), server, at, now, shard)
        for name, server, at in names
    ]
    store.insert_into("erasures", _Refusal, entries)


def wait_for_deletes(store: Store) -> None:
    while pending := store.query(
        "SELECT latest_fail_reason FROM system.mutations "
        "WHERE database = currentDatabase() AND NOT is_done ORDER BY 1 DESC"
    ).rows:
        if pending[0][0]:
            raise StoreError(pending[0][0])
        time.sleep(0.05)


def _digest(key: str, kind: str, name: str) -> str:
    return hmac.digest(key.encode(), f"{kind}\0{name}".encode(), "sha256")[:16].hex()


def _changes(table: Table, batch: Sequence[Erasure], shard: int) -> Iterator[tuple[str, str]]:
    # ClickHouse keeps a mutation's text, so that names the players by hash.
    hashes = [xxh3_64_intdigest(f"{order.server}\0{order.player}".encode()) for order in batch]
    newest = dict(zip(hashes, (order.version for order in batch), strict=True))

    def is_erased(name: str) -> str:
        hashed = f"xxh3(concat(ifNull(server, ''), '\\0', ifNull({name}, '')))"
        bounds = f"{list(newest)}::Array(UInt64), {list(newest.values())}::Array(Int64)"
        return f"version BETWEEN {shard * STEPS} AND transform({hashed}, {bounds}, -1::Int64)"

    names = {column.name for column in columns(table)}
    if "player" in names:
        yield is_erased("player"), "DELETE"
    for name in names.intersection(NAMING_ONE):
        yield is_erased(name), f"UPDATE {name} = NULL"
    for name in names.intersection(NAMING_SEVERAL):
        blanked = f"arrayMap(one -> if({is_erased('one')}, '{ERASED}', one), {name})"
        yield f"arrayExists(one -> {is_erased('one')}, {name})", f"UPDATE {name} = {blanked}"


def _delete_dead_letters(store: Store, names: Sequence[str]) -> None:
    """A dead letter has no fields, so any that has the id as a whole word goes."""
    for name in names:
        spellings = "|".join({re.escape(name), re.escape(json.dumps(name)[1:-1])})
        found = store.query(
            "SELECT DISTINCT cityHash64(source, origin) FROM dead_letters_data "
            "WHERE match(toValidUTF8(base64Decode(raw)), %(word)s) SETTINGS log_queries = 0",
            {"word": rf"(^|[^\w.-])({spellings})($|[^\w.-])"},
        )
        hashes = [hashed for (hashed,) in found.rows]
        for first in range(0, len(hashes), 5_000):
            store.execute(
                "ALTER TABLE dead_letters_data DELETE WHERE cityHash64(source, origin) IN %(old)s",
                {"old": tuple(hashes[first : first + 5_000])},
            )
