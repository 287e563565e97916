"""Remembering by keyed hash whose events must not come back."""

from __future__ import annotations

import hmac
import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from schemas.event import Event
from schemas.event_header import EventHeader
from schemas.table import Row
from schemas.wall_clock import now_millis

if TYPE_CHECKING:
    from sinks.store import Store

Kind = Literal["account", "player", "unnamed", "guest", "placeholder"]
"""What an entry keeps out.

account: events that name it. player: all events of a character. unnamed: a character's events that
name no account. guest: other people's claims to it. placeholder: nothing, but it is no account.
"""
Step = Literal["begun", "resolved", "ordered", "carried out", "answered"]
"""The list also says how far each order of `playpulse erase` has come."""

EVERY_SERVER = ""
_IS_ENTRY = "kind IN ('', 'account', 'player', 'unnamed', 'guest', 'placeholder')"
"""Release 0.1.0 recorded no kind."""


class Entry(NamedTuple):
    kind: Kind | Step
    name: str
    server: str
    until: int
    since: int = 0
    shard: int = 0


class _Stored(Row):
    key: str
    digest: str
    server: str
    at: int
    recorded: int
    shard: int
    kind: str
    since: int


class ErasureList:
    """Whose events must not come back, and from which times."""

    def __init__(self, rows: Iterable[Sequence[str | int]] = ()) -> None:
        self._spans: dict[tuple[object, object], list[tuple[object, int, int]]] = defaultdict(list)
        for key, digest, server, since, until in rows:
            self._spans[key, digest].append((server, int(since), int(until)))
        self._keys = sorted({str(key) for key, _ in self._spans})
        self._look_up = lru_cache(maxsize=200_000)(self._spans_of)

    @classmethod
    def load(cls, store: Store, recorded_before: int | None = None) -> ErasureList:
        return cls(_read(store, f"recorded < {recorded_before or 2**62}"))

    @classmethod
    def of(cls, key: str, entries: Sequence[Entry], store: Store | None = None) -> ErasureList:
        """These entries, and all that a store has about the same characters' unnamed events."""
        rows: list[Sequence[str | int]] = [
            (key, digest(key, e.kind, e.name), e.server, e.since, e.until) for e in entries
        ]
        if store is not None:
            digests = sorted({digest(key, "unnamed", entry.name) for entry in entries})
            rows += _read(store, f"(digest IN {digests} OR kind = 'placeholder')")
        return cls(rows)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def covers(self, event: Event | EventHeader) -> bool:
        """Whether the event is an erased person's, from before they were erased."""
        return event.type != "erase" and self.owns(
            event.player, event.account, event.server, event.ts
        )

    def mentions(self, event: Event | EventHeader) -> list[str]:
        """The fields of somebody else's event that name an erased person."""
        found = []
        if self.owns(event.partner, None, event.server, event.ts):
            found.append("partner")
        if self.is_guest(event.guest_id, event.server, event.ts):
            found.append("guest_id")
        return found

    def owns(
        self, player: str | None, account: str | None, server: str | None, ts: int | None
    ) -> bool:
        """A server or a time that is not known may be that of the erasure."""
        if self.has("account", account, server, ts) or self.has("player", player, server, ts):
            return True
        return self.has("unnamed", player, server, ts) and (
            account is None or self.has("placeholder", account.lower(), None, None)
        )

    def is_guest(self, name: str | None, server: str | None, ts: int | None) -> bool:
        return self.has("player", name, server, ts) or self.has("guest", name, server, ts)

    def has(self, kind: Kind, name: str | None, server: str | None, ts: int | None) -> bool:
        if name is None or not (spans := self._look_up(kind, name)):
            return False
        return any(
            (server is None or scope in (server, EVERY_SERVER))
            and (ts is None or since <= max(ts, 0) <= until)
            for scope, since, until in spans
        )

    def _spans_of(self, kind: str, name: str) -> list[tuple[object, int, int]]:
        found = (self._spans.get((key, digest(key, kind, name)), ()) for key in self._keys)
        return [span for spans in found for span in spans]


def list_key(store: Store) -> str:
    known = store.query("SELECT key FROM erasures ORDER BY recorded, key LIMIT 1").rows
    return str(known[0][0]) if known else secrets.token_hex(16)


def digest(key: str, kind: str, name: str) -> str:
    return hmac.digest(key.encode(), f"{kind}\0{name}".encode(), "sha256")[:16].hex()


def note(store: Store, key: str, entries: Sequence[Entry]) -> None:
    now = now_millis()
    rows = [
        _Stored(key, digest(key, kind, name), server, until, now, shard, kind, since)
        for kind, name, server, until, since, shard in entries
    ]
    if rows:
        store.insert_into("erasures", _Stored, rows)


def _read(store: Store, where: str) -> list[list[str | int]]:
    return store.query(
        f"SELECT key, digest, server, since, max(at) FROM erasures WHERE {_IS_ENTRY} AND {where} "
        "GROUP BY key, digest, server, since"
    ).rows
