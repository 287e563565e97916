"""From a partition's records to its engine. Nothing here depends on where batches are cut."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from processors.engine import Engine
from schemas.errors import Rejected
from schemas.event_parser import parse_event
from schemas.tables.dead_letters import dead_letter
from streams.live import records
from streams.live.records import Misplaced, Record, partition_of
from streams.live.topics import Topics


class Intake:
    def __init__(self, engine: Engine, topics: Topics, partition: int) -> None:
        self.engine = engine
        self.topics = topics
        self.partition = partition
        self._misplaced: defaultdict[int, list[Misplaced]] = defaultdict(list)

    def feed(self, batch: Iterable[Record]) -> None:
        process, here, partitions = self.engine.process, self.partition, self.topics.partitions
        for record in batch:
            payload = record.value or b""
            try:
                if record.headers and self._obey(record, payload):
                    continue
                event = parse_event(payload)
                home = partition_of(event.server, partitions)
                if home == here:
                    process(event, record.timestamp)
                else:
                    misplaced = Misplaced(here, record.offset, record.timestamp, payload)
                    self._misplaced[home].append(misplaced)
            except Rejected as why:
                self._reject(Misplaced(here, record.offset, record.timestamp, payload), why)

    def take_misplaced(self) -> dict[int, list[Misplaced]]:
        """The events of other partitions' worlds since the last call, by partition."""
        misplaced, self._misplaced = self._misplaced, defaultdict(list)
        return misplaced

    def _obey(self, record: Record, payload: bytes) -> bool:
        """Act on a record that playpulse marked; False if its headers are the game's own."""
        headers = dict(record.headers)
        if records.KIND not in headers:
            return False
        kind = headers[records.KIND]
        incarnation = self.topics.incarnation
        if _text(headers.get(records.INCARNATION), incarnation) != incarnation:
            # Workers that start afresh on old events bring their own settings, and forward anew.
            return True
        try:
            if kind == records.TICK:
                self.engine.tick(record.timestamp)
            elif kind == records.SETTINGS:
                self.engine.configure(records.decode_settings(payload))
            elif kind == records.FORWARD:
                self._receive(records.decode_forward(payload))
            elif kind == records.UNREADABLE:
                cause = _text(headers.get(records.CAUSE), "unreadable")
                raise Rejected(cause, _text(headers.get(records.DETAIL), ""))
            else:
                raise Rejected("bad control record", f"its `{records.KIND}` header is {kind!r:.80}")
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise Rejected("bad control record", f"{kind.decode()}: {error}") from None
        return True

    def _receive(self, forwarded: list[Misplaced]) -> None:
        for copy in forwarded:
            try:
                self.engine.process(parse_event(copy.payload), copy.received)
            except Rejected as why:
                self._reject(copy, why)

    def _reject(self, record: Misplaced, why: Rejected) -> None:
        topic = self.topics.events
        origin = f"{topic}:{record.partition}:{record.offset}"
        self.engine.reject(dead_letter(topic, origin, record.received, why, record.payload))


def _text(header: bytes | None, absent: str) -> str:
    return absent if header is None else header.decode(errors="replace")
