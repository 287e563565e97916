"""Carrying out `playpulse erase`, through whichever writer the store has."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence

import orjson

from playpulse.publishing import topics_that_write
from schemas.errors import PlaypulseError
from schemas.event_parser import parse_event
from schemas.settings import Settings
from sinks import erasure
from sinks.store import Store
from streams.live.send import send
from streams.logs.entries import Chunk, Entry
from streams.ordering import Spool
from streams.replay import run

PATIENCE_SECONDS = 600


def characters_of(store: Store, account: str) -> list[tuple[str, str]]:
    """The server and id of each character that has ever named this account."""
    found = store.query(
        "SELECT server, player FROM players WHERE account = %(account)s UNION DISTINCT "
        "SELECT DISTINCT server, player FROM events_data WHERE account = %(account)s "
        "SETTINGS log_queries = 0",
        {"account": account},
    )
    return sorted((server, player) for server, player in found.rows)


def count_known(store: Store, characters: Sequence[tuple[str, str]]) -> int:
    known = "SELECT count() FROM players WHERE (server, player) IN %(all)s SETTINGS log_queries = 0"
    return int(store.query(known, {"all": list(characters)}).rows[0][0]) if characters else 0


def servers_of(store: Store) -> list[str]:
    return [name for (name,) in store.query("SELECT server FROM analysis_settings").rows]


def erase(
    store: Store, settings: Settings, characters: Sequence[tuple[str, str]], now: int
) -> None:
    """Return once the engine has forgotten these characters and their rows are gone."""
    payloads = [
        orjson.dumps({"ts": now, "type": "erase", "server": server, "player": player})
        for server, player in characters
    ]
    if store.notes().get("writer") == run.WRITER:
        run.amend(store, settings, [parse_event(payload) for payload in payloads])
    elif payloads:
        topics = topics_that_write(store, settings, "delete the whole store instead")
        done = "SELECT uniqExact(digest, server, shard) FROM erasures WHERE at = %(now)s"
        wanted = store.query(done, {"now": now}).rows[0][0] + len(payloads) * topics.shards
        with Spool() as spool:
            spool.add(_Orders(payloads))
            asyncio.run(send(spool, topics, None, lambda share: None))
        _wait(
            lambda: store.query(done, {"now": now}).rows[0][0] >= wanted,
            "the order is in Kafka, but is not carried out yet. Workers will do that when they run",
        )
    erasure.wait_for_deletes(store)


class _Orders:
    name = "erase"

    def __init__(self, payloads: list[bytes]) -> None:
        self._payloads = payloads

    def chunks(self) -> Iterator[Chunk]:
        yield Chunk([Entry(line, payload) for line, payload in enumerate(self._payloads, 1)])


def _wait(condition: Callable[[], bool], otherwise: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise PlaypulseError(otherwise)
        time.sleep(0.1)
