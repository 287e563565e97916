"""Dealing a run's records to the play partitions, and all that goes by their common order."""

from collections.abc import Callable, Sequence

from processors.play.stage import PlayStage, check_room_for
from processors.time_marks import time_mark
from schemas.errors import Rejected
from schemas.event import Event
from schemas.event_header import EventHeader
from schemas.event_parser import check_not_ahead, parse_event
from schemas.time import HOUR
from sinks.erasure_list import ErasureList
from streams.records import Record
from streams.replay.checkpoint import Unfinished
from streams.replay.messages import Mark, Play, Reject, Work
from streams.replay.steps import EVENT


class Routed:
    """A round of consecutive records. One with no record ends a batch."""

    def __init__(self, first: int, records: Sequence[Record], partitions: int) -> None:
        self.first, self.records = first, records
        self.work = [Work(ends_batch=not records) for _ in range(partitions)]
        self.rejects: list[Reject] = []
        self.erased = 0

    def mark(self, position: int, moment: int, received: int) -> None:
        mark = Mark(position, moment, received)
        for work in self.work:
            work.inputs.append(mark)


class Router:
    """It decides the time marks, and which servers fit under the limit.

    `play` is the stage that keeps the log's clock. `servers` are those that have a world.
    """

    def __init__(
        self,
        play: PlayStage,
        servers: Sequence[str],
        partition_of: Callable[[str], int],
        run: Unfinished,
        erased: ErasureList | None,
    ) -> None:
        self._play, self._partition_of = play, partition_of
        self._partitions = {server: partition_of(server) for server in servers}
        self._now, self._erased, self._begins = run.began, erased, not run.position
        self._left_out = {f.offset for f in run.failures if f.place == EVENT and not f.timer}

    def route(self, routed: Routed) -> None:
        clock, erased, now = self._play.log_clock, self._erased, self._now
        inputs = [work.inputs for work in routed.work]
        event: Event | EventHeader
        given: Event | bytes
        for position, record in enumerate(routed.records, routed.first):
            try:
                if record.header is not None:
                    event, given = record.header, record.payload
                elif record.fault is None:
                    event = given = parse_event(record.payload)
                else:
                    raise Rejected(*record.fault)
                ts, blanked = event.ts, None
                if ts > now:
                    check_not_ahead(ts, now)
                if erased is not None:
                    if erased.covers(event):
                        routed.erased += 1
                        continue
                    blanked = erased.mentions(event)
                if self._begins:
                    self._begins = False
                    if ts < clock.now - HOUR:
                        # Or this log would get no time marks until it had caught up.
                        clock.restart()
                if moment := time_mark(clock, event):
                    routed.mark(position, moment, ts)
                if (number := self._partitions.get(event.server)) is None:
                    number = self._admit(event.server, position)
                inputs[number].append(Play(position, given, blanked))
            except Rejected as why:
                routed.rejects.append(Reject.of(position, why))

    def _admit(self, server: str, position: int) -> int:
        check_room_for(server, len(self._partitions), self._play.settings)
        number = self._partition_of(server)
        # An event that the engine failed on is left out, and so opens no world.
        if position not in self._left_out:
            self._partitions[server] = number
        return number
