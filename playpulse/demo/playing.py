"""The closed loop: the game's events go to the engine, and its gifts go to the game's players."""

import sys
import time
from collections.abc import Iterator
from itertools import chain, count, islice

import msgspec

from playpulse.simulator import Game, Scenario
from playpulse.simulator.gifts import Gifts
from processors.engine import Engine
from schemas.settings import Analysis
from schemas.tables.offers import OfferRow
from schemas.time import to_text
from schemas.wall_clock import now_millis
from sinks.background import BackgroundInserts
from sinks.blocks import Rows
from sinks.store import Store
from streams.ordering import SpooledLog
from streams.records import Record
from streams.replay.feed import drop_messages, feed
from streams.replay.rule_edits import follow_edits
from streams.replay.summary import Summary

SHOW_SECONDS = 3.0
FIRST_EVENTS = 1_000
"""The first page shows these, and does not wait for a whole batch."""


class Playing:
    def __init__(self, scenario: Scenario, settings: Analysis, store: Store) -> None:
        # The engine never pauses, so the dashboard's threads need their turns sooner than usual.
        sys.setswitchinterval(0.001)
        self._scenario, self._store = scenario, store
        self._engine = Engine(settings)
        self._gifts = Gifts(scenario.seed)
        self._events = Game(scenario, keep_truth=False, gifts=self._gifts).events()
        self._next = next(self._events, None)
        self._numbers = count(1)

    def catch_up(self, now: int | None = None) -> Iterator[float]:
        """Play up to the present, and yield the share that is done. At 1, all is stored."""
        engine, start, now = self._engine, self._scenario.start_ms, now or now_millis()
        show_at = time.monotonic()
        follow_edits(self._store, engine)
        with BackgroundInserts(self._store) as inserts:

            def gather(rows: Rows) -> None:
                inserts.gather(self._delivered(rows))

            logs, records = [SpooledLog("simulator")], self._records(now)
            parts = (islice(records, FIRST_EVENTS), records)
            batches = (feed(engine, part, logs, now, Summary(), finished=gather) for part in parts)
            for rows in chain.from_iterable(batches):
                inserts.gather(self._delivered(rows))
                if time.monotonic() >= show_at:
                    inserts.flush()
                    follow_edits(self._store, engine)
                    show_at = time.monotonic() + SHOW_SECONDS
                yield min((engine.people.game.now - start) / (now - start), 0.99)
            # As a worker's ticks do, this ends sessions while nobody plays.
            engine.tick(now)
            drop_messages(engine)
            inserts.gather(self._delivered(engine.take_rows()))
            inserts.flush()
        yield 1.0

    def _records(self, until: int) -> Iterator[Record]:
        last, encode = to_text(until), msgspec.json.Encoder().encode
        while self._next is not None and self._next["ts"] <= last:
            yield Record(0, 0, next(self._numbers), encode(self._next))
            self._next = next(self._events, None)

    def _delivered(self, rows: Rows) -> Rows:
        for offer in rows.get(OfferRow, ()):
            assert isinstance(offer, OfferRow)
            self._gifts.give(offer.server, offer.player, msgspec.json.decode(offer.payload))
        return rows
