"""Feeding a run's records to the play partitions, and their summaries to the people stage.

    records ─▶ router ─▶ partitions ─▶ merge ─▶ people stage

Nothing flows back, so partitions in other processes work ahead while this one merges. The merge
restores the order of the records. Hence the number of partitions changes no result.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import attrgetter

from processors.engine import Engine
from processors.runtime.stage import FRESH_FOR
from schemas.errors import PlaypulseError, Rejected
from schemas.table import Row
from schemas.tables.dead_letters import DeadLetter
from schemas.time import DAY
from sinks.blocks import Rows
from sinks.erasure_list import ErasureList
from streams.ordering import SpooledLog
from streams.partition.failures import Failure, failure_of
from streams.records import Record
from streams.replay.checkpoint import Unfinished
from streams.replay.messages import BY_EVENT, BY_MARK, Caused, Played
from streams.replay.partition import Partition
from streams.replay.remote import Remotes
from streams.replay.router import Routed, Router
from streams.replay.steps import MARK, ROWS, EngineFailed, PeopleSteps, StepFailed
from streams.replay.summary import Summary
from streams.replay.tally import Tally

BATCH = 20_000
"""After this many records, provisional rows are written and a checkpoint may be taken."""
ROUND = 4_000
ROUND_BYTES = 2 << 20
ROUNDS_AHEAD = 15
"""Other processes get a round of records at a time, and may run this far ahead of the merge."""


class Feed:
    """The engine's own play stage is partition 0. If there are `remotes`, it has no server."""

    def __init__(
        self,
        engine: Engine,
        logs: Sequence[SpooledLog],
        run: Unfinished,
        summary: Summary,
        gather: Callable[[Rows], None],
        erased: ErasureList | None = None,
        remotes: Remotes | None = None,
    ) -> None:
        self._engine, self._logs, self._run, self._gather = engine, logs, run, gather
        self._tally = Tally(logs, run, summary, erased)
        self._remotes, self._partitions = remotes, 1 + len(remotes or ())
        self.local = Partition(engine.play, run.failures, gather, leads=True)
        self._people = PeopleSteps(engine.people, run.failures, self._letter)
        servers = remotes.servers if remotes else engine.play.worlds.names()
        partition_of = remotes.partition_of if remotes else lambda _: 0
        self._router = Router(engine.play, servers, partition_of, run, erased)
        self._under_way: deque[tuple[Routed, Played]] = deque()
        self._in_hand = Routed(run.position, [], 0)
        self._batch: list[Record] = []
        """The first record of the batch in hand, and the latest."""

    def batches(self, records: Iterator[Record], until: float = math.inf) -> Iterator[None]:
        """Yields once each batch's rows are gathered. `records` begin at the run's position.

        It begins no batch after the monotonic time `until`. When it ends, nothing is under way.
        """
        size, ahead = (_round_size(self._logs), ROUNDS_AHEAD) if self._remotes else (FRESH_FOR, 0)
        position = self._run.position
        for some in _rounds(records, size, until):
            routed = Routed(position, some, self._partitions)
            position += len(some)
            self._router.route(routed)
            self._submit(routed)
            yield from self._merge_all_but(ahead)
        yield from self._merge_all_but(0)

    def catch_up(self) -> None:
        """After logs that end before the earlier runs' did, let the time between pass too."""
        clock, run = self._engine.play.log_clock, self._run
        if clock.now < run.log_clock:
            clock.now = run.log_clock
            routed = Routed(run.position, [], self._partitions)
            routed.mark(run.position, clock.now, clock.now)
            self._submit(routed)
            self._merge(*self._under_way.pop())

    def _submit(self, routed: Routed) -> None:
        if self._remotes:
            self._remotes.ask(routed.work[1:])
        self._under_way.append((routed, self.local.apply(routed.work[0])))

    def _merge_all_but(self, rounds: int) -> Iterator[None]:
        while len(self._under_way) > rounds:
            routed, own = self._under_way.popleft()
            self._merge(routed, own)
            if not routed.records:
                yield

    def _merge(self, routed: Routed, own: Played) -> None:
        run, engine = self._run, self._engine
        self._in_hand = routed
        self._batch = [*(self._batch or routed.records)[:1], *(routed.records or self._batch)[-1:]]
        played = [own, *(self._remotes.answers() if self._remotes else ())]
        try:
            self._hear(played)
        except StepFailed as error:
            raise self._failed(error.failure) from error
        rejects = chain(routed.rejects, *(each.rejects for each in played))
        for each in sorted(rejects, key=attrgetter("position")):
            if each.part:
                self._people.reject(each.position, each.why(), each.raw, each.part)
            else:
                record = routed.records[each.position - routed.first]
                self._tally.reject(record, each.why(), engine.play)
        self._tally.add_up((each.counts for each in played), routed.erased)
        run.position += len(routed.records)
        drop_messages(engine)
        self._store(engine.take_finished_rows if routed.records else engine.take_rows)
        if not routed.records:
            self._batch = []

    def _store(self, take: Callable[[], Rows]) -> None:
        try:
            self._gather(take())
        except PlaypulseError:
            # It comes from the store, and says nothing about the records.
            raise
        except Exception as error:
            raise self._failed(failure_of(error, self._run.position, ROWS)) from error

    def _hear(self, played: list[Played]) -> None:
        """Raises StepFailed at the failure that a single partition would have met first."""
        summaries = [caused for each in played for caused in each.summaries]
        if self._remotes:
            summaries.sort(key=Caused.order)
        failure = min((each.failure for each in played if each.failure), key=_turn, default=None)
        if failure:
            summaries = [each for each in summaries if each.order() < _turn(failure)]
        people = self._engine.people
        for each in summaries:
            self._people.hear(each.summary, each.position)
            if each.summary.kind == "mark":
                # Passing time scores the absent, so a few records may give very many rows.
                self._store(people.take_finished_rows)
        if failure:
            raise StepFailed(failure)
        if self._run.log_clock:
            # Has an event found its server's clock over a day behind the earlier runs?
            stored = (each.summary for each in summaries if each.summary.serial)
            limit = self._run.log_clock - DAY
            self._run.far_behind |= any(each.received <= each.at < limit for each in stored)

    def _record_at(self, position: int) -> Record | None:
        routed = self._in_hand
        return routed.records[position - routed.first] if routed.records else None

    def _letter(self, position: int, why: Rejected, raw: bytes, part: str) -> DeadLetter:
        return self._tally.letter(self._record_at(position), why, raw, part)

    def _failed(self, failure: Failure) -> EngineFailed:
        origin = self._tally.origin
        if failure.place == ROWS:
            records = " to ".join(map(origin, self._batch)) or "the logs' end"
            return EngineFailed(f"to write its rows for {records}", failure)
        record = self._record_at(failure.offset)
        return EngineFailed(f"on {origin(record)}" if record else "at the logs' end", failure)


def _round_size(logs: Sequence[SpooledLog]) -> int:
    """Fewer records if they are large, since all that are under way are in memory."""
    return min([ROUND, *(ROUND_BYTES * log.records // log.size + 1 for log in logs if log.size)])


def _rounds(records: Iterator[Record], size: int, until: float) -> Iterator[list[Record]]:
    """An empty round ends each batch."""
    for first in records:
        batch = chain([first], islice(records, BATCH - 1))
        while some := list(islice(batch, size)):
            yield some
        yield []
        if time.monotonic() > until:
            return


def _turn(failure: Failure) -> tuple[int, int]:
    return failure.offset, BY_MARK if failure.place == MARK else BY_EVENT


def feed(
    engine: Engine,
    records: Iterable[Record],
    logs: Sequence[SpooledLog],
    now: int,
    summary: Summary,
    finished: Callable[[Rows], None] | None = None,
) -> Iterator[Rows]:
    """In this process and with no store: yield the rows of each batch, and keep the counts.

    If there is a `finished`, it is given the rows instead, a few at a time.
    """
    held: dict[type[Row], list[Row]] = {}

    def hold(rows: Rows) -> None:
        for kind, more in rows.items():
            held.setdefault(kind, []).extend(more)

    feeding = Feed(engine, logs, Unfinished("", [], now), summary, finished or hold)
    for _ in feeding.batches(iter(records)):
        yield held
        held = {}


def drop_messages(engine: Engine) -> None:
    """A replay delivers none."""
    for stage in (engine.play, engine.people):
        stage.take_messages()
        stage.take_held_out()
