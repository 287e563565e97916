"""From a partition's records to its engine. Nothing here depends on where batches are cut."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import msgspec

from processors.engine import Engine
from schemas.errors import Rejected
from schemas.event_parser import parse_event
from schemas.tables.dead_letters import DeadLetter, dead_letter
from streams.live import records
from streams.live.failures import CAUSE, Failure, Failures, RecordFailed, failure_of
from streams.live.records import Misplaced, Record, partition_of
from streams.live.topics import Topics


class Intake:
    def __init__(self, engine: Engine, topics: Topics, partition: int, failures: Failures) -> None:
        self.engine = engine
        self.topics = topics
        self.partition = partition
        self.failures = failures
        self._misplaced: defaultdict[int, list[Misplaced]] = defaultdict(list)

    def feed(self, batch: Sequence[Record]) -> None:
        """Raises RecordFailed if the engine raises anything but Rejected."""
        if self.failures.by_offset:
            for record in batch:
                self.feed_one(record)
            return
        process, here, partitions = self.engine.process, self.partition, self.topics.partitions
        split = self.engine.shard.split
        for record in batch:
            if record.headers and records.KIND in dict(record.headers):
                self.feed_one(record)
                continue
            try:
                event = parse_event(record.value or b"")
                home = partition_of(event.player if split else event.server, partitions)
                if split and event.type == "erase":
                    self._route(self._source(record))
                elif home == here:
                    process(event, record.timestamp)
                else:
                    self._misplaced[home].append(self._source(record))
            except Rejected as why:
                self._reject(self._source(record), why)
            except Exception as error:
                raise self._failed(error, record.offset, 0, self._source(record)) from error

    def feed_one(self, record: Record, check: Callable[[], object] | None = None) -> None:
        """The same for any record, more slowly. What `check` raises counts as its failure."""
        noted = self.failures.by_offset.get(record.offset)
        for place, (source, apply) in enumerate(self.steps(record)):
            try:
                if noted:
                    self._leave_out([each for each in noted if each.place == place], source, apply)
                else:
                    apply()
                if check:
                    check()
            except Rejected as why:
                self._reject(source, why)
            except Exception as error:
                raise self._failed(error, record.offset, place, source) from error

    def steps(self, record: Record) -> list[tuple[Misplaced, Callable[[], None]]]:
        """What the record asks of the engine: one thing at most, unless it is a forward."""
        source, headers = self._source(record), dict(record.headers)
        if records.KIND not in headers:
            return [(source, partial(self._route, source))]
        kind = headers[records.KIND]
        incarnation = self.topics.incarnation
        if _text(headers.get(records.INCARNATION), incarnation) != incarnation:
            # Workers that start afresh on old events bring their own settings, and forward anew.
            return []
        try:
            if kind == records.TICK:
                return [(source, partial(self.engine.tick, record.timestamp))]
            if kind == records.SETTINGS:
                settings = records.decode_settings(source.payload)
                return [(source, partial(self.engine.configure, settings))]
            if kind == records.FORWARD:
                copies = records.decode_forward(source.payload)
                return [(copy, partial(self._route, copy)) for copy in copies]
            if kind in (records.FAILURES, records.ERASURES):
                return []
            if kind == records.UNREADABLE:
                cause = _text(headers.get(records.CAUSE), "unreadable")
                why = Rejected(cause, _text(headers.get(records.DETAIL), ""))
            else:
                why = Rejected("bad control record", f"its `{records.KIND}` header is {kind!r:.80}")
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            why = Rejected("bad control record", f"{kind.decode()}: {error}")
        return [(source, partial(self._reject, source, why))]

    def take_misplaced(self) -> dict[int, list[Misplaced]]:
        """The events for other partitions since the last call, by partition."""
        misplaced, self._misplaced = self._misplaced, defaultdict(list)
        return misplaced

    def drop_messages(self) -> None:
        self.engine.take_messages()
        self.engine.take_held_out()
        self.take_misplaced()

    def _route(self, source: Misplaced) -> None:
        event = parse_event(source.payload)
        home = partition_of(self.topics.key_of(event), self.topics.partitions)
        for_all = event.type == "erase" and self.engine.shard.split
        if home == self.partition:
            self.engine.process(event, source.received)
        elif for_all:
            self.engine.erase_mentions(event, source.received)
        else:
            self._misplaced[home].append(source)
        # Any shard may name the player as a partner. The one that got the order tells the rest.
        if for_all and source.partition == self.partition:
            for other in range(self.topics.partitions):
                if other != self.partition:
                    self._misplaced[other].append(source)

    def _leave_out(
        self, noted: list[Failure], source: Misplaced, apply: Callable[[], None]
    ) -> None:
        for failure in noted:
            if not failure.timer:
                raise Rejected(CAUSE, failure.reason)
        firings = {failure.timer: failure.reason for failure in noted if failure.timer}
        self.engine.skip_timers(firings)
        try:
            apply()
        finally:
            self.engine.skip_timers(())
        for number, (firing, reason) in enumerate(firings.items()):
            timer = msgspec.structs.replace(source, payload=msgspec.json.encode(firing._asdict()))
            self._reject(timer, Rejected("timer failure", reason), f":timer-{number}")

    def _source(self, record: Record) -> Misplaced:
        return Misplaced(self.partition, record.offset, record.timestamp, record.value or b"")

    def _failed(self, error: Exception, offset: int, place: int, source: Misplaced) -> RecordFailed:
        failure = failure_of(error, offset, place)
        return RecordFailed(failure, self._letter(source, Rejected(CAUSE, failure.reason)))

    def _reject(self, record: Misplaced, why: Rejected, part: str = "") -> None:
        self.engine.reject(self._letter(record, why, part))

    def _letter(self, record: Misplaced, why: Rejected, part: str = "") -> DeadLetter:
        topic = self.topics.events
        origin = f"{topic}:{record.partition}:{record.offset}{part}"
        return dead_letter(topic, origin, record.received, why, record.payload)


def _text(header: bytes | None, absent: str) -> str:
    return absent if header is None else header.decode(errors="replace")
