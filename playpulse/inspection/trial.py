"""What a mapping makes of a log's first records."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, time, tzinfo

from playpulse.inspection.features import FEATURES
from playpulse.inspection.sample import SAMPLE_RECORDS
from schemas.errors import Rejected
from schemas.event_parser import parse_event
from streams.logs.entries import Chunk, Entry


class Trial:
    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self.skipped = 0
        self.players: Counter[str] = Counter()
        self.rejects: Counter[str] = Counter()
        self.examples: dict[str, str] = {}
        self.fed: set[str] = set()
        self._times: set[int] = set()
        for chunk in chunks:
            self.skipped += chunk.skipped
            for record in chunk.unreadable:
                self._reject(record.line, record.cause, f"{record.cause}: {record.detail}")
            for entry in chunk.entries:
                self._try(entry)
            if self.read >= SAMPLE_RECORDS:
                break

    @property
    def read(self) -> int:
        return self.players.total() + self.rejects.total() + self.skipped

    def only_midnights(self, zone: tzinfo) -> bool:
        clocks = {datetime.fromtimestamp(ts / 1000, zone).time() for ts in self._times}
        return clocks == {time()}

    def _try(self, entry: Entry) -> None:
        try:
            event = parse_event(entry.payload)
        except Rejected as error:
            self._reject(entry.line, error.cause, str(error))
            return
        self.players[event.player] += 1
        self._times.add(event.ts)
        self.fed.update(feature.name for feature in FEATURES if feature.fed_by(event))

    def _reject(self, line: int, cause: str, reason: str) -> None:
        self.rejects[cause] += 1
        self.examples.setdefault(cause, f"line {line}: {reason}")
