"""How an engine's state, and the marks that go with it, are laid out in the state topic."""

from collections.abc import Iterable, Iterator, Mapping

import msgspec

from schemas.errors import PlaypulseError
from streams.live.records import Message, Record

FORMAT = 1
PIECE_BYTES = 500 * 1024
MARK_KEY = b"mark"


class Mark(msgspec.Struct, frozen=True):
    """Where a partition stands. Every transaction ends with one."""

    saved: int
    """The saved state includes every record below this offset."""
    sent: int
    """Every message of a record below this offset has been committed."""
    settings: str
    """A digest of the last `settings` record that was appended."""
    incarnation: str
    partitions: int
    format: int = FORMAT

    def message(self) -> Message:
        return Message(MARK_KEY, msgspec.json.encode(self))


class Pieces:
    """Cuts state records to a size that Kafka takes, under the keys `0:name`, `1:name`, ..."""

    def __init__(self, counts: Mapping[str, int] | None = None) -> None:
        self._counts = dict(counts or {})
        """How many pieces the topic holds of each record that has several."""

    def cut(self, changes: Mapping[str, bytes | None]) -> Iterator[Message]:
        for name, value in changes.items():
            before = self._counts.pop(name, 1)
            starts = () if value is None else range(0, len(value) or 1, PIECE_BYTES)
            if len(starts) > 1:
                self._counts[name] = len(starts)
            for index, start in enumerate(starts):
                assert value is not None
                yield Message(f"{index}:{name}".encode(), value[start : start + PIECE_BYTES])
            for index in range(len(starts), before):
                yield Message(f"{index}:{name}".encode(), None)


class SavedState:
    """The last value of each key, as the state topic is read from its beginning."""

    def __init__(self) -> None:
        self._values: dict[bytes, bytes] = {}

    def read(self, records: Iterable[Record]) -> None:
        for record in records:
            if record.value is None:
                self._values.pop(record.key or b"", None)
            else:
                self._values[record.key or b""] = record.value

    def mark(self) -> Mark | None:
        if MARK_KEY not in self._values:
            return None
        fields = msgspec.json.decode(self._values[MARK_KEY])
        if fields["format"] != FORMAT:
            raise PlaypulseError("a newer playpulse saved the state in Kafka: upgrade this worker")
        return msgspec.convert(fields, Mark)

    def join(self) -> tuple[dict[str, bytes], Pieces]:
        """The engine's records, whole again."""
        whole, counts = {}, {}
        for key, value in self._values.items():
            if key.startswith(b"0:"):
                name, pieces = key[2:], [value]
                while piece := self._values.get(b"%d:%b" % (len(pieces), name)):
                    pieces.append(piece)
                whole[name.decode()] = b"".join(pieces)
                if len(pieces) > 1:
                    counts[name.decode()] = len(pieces)
        return whole, Pieces(counts)
