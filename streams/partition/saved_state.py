"""How an engine's state, and the marks that go with it, are laid out in the state topic."""

from collections.abc import Iterable

import msgspec
from xxhash import xxh3_64_intdigest

from streams.kafka.records import Message, Record
from streams.partition.pieces import PIECE_BYTES, Pieces

FORMAT = 1
MARK_KEY = b"mark"


class Unusable(Exception):
    """The saved state is not what a worker of this release wrote."""


class Newer(Unusable):
    pass


class CommitMarker(msgspec.Struct, frozen=True):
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
    seal: int = 0
    """A checksum of the fields above and of every other record that the partition should hold."""

    def sealed(self, pieces: Pieces) -> "CommitMarker":
        fields = msgspec.json.encode(msgspec.structs.replace(self, seal=0))
        return msgspec.structs.replace(self, seal=xxh3_64_intdigest(fields, pieces.checksum))

    def message(self) -> Message:
        return Message(MARK_KEY, msgspec.json.encode(self))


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

    def take(self) -> tuple[CommitMarker | None, dict[str, bytes], Pieces]:
        """The mark, if anything was ever saved, and the records whole again. Raises Unusable."""
        values, self._values = self._values, {}
        mark = _decode_mark(values.pop(MARK_KEY)) if MARK_KEY in values else None
        pieces = Pieces()
        for key, value in values.items():
            pieces.hold(key, value)
        if mark is None and values:
            raise Unusable("its mark is missing")
        if mark and mark != mark.sealed(pieces):
            raise Unusable("its checksum is wrong, so a record was changed, added or lost")
        whole = {}
        for key, value in values.items():
            if key.startswith(b"0:"):
                name, parts = key[2:], [value]
                while len(parts[-1]) == PIECE_BYTES:
                    parts.append(values.get(b"%d:%b" % (len(parts), name), b""))
                whole[name.decode()] = b"".join(parts)
        return mark, whole, pieces


class _Versioned(msgspec.Struct):
    format: int


def _decode_mark(value: bytes) -> CommitMarker:
    try:
        version = msgspec.json.decode(value, type=_Versioned).format
        if version != FORMAT:
            kind = Newer if version > FORMAT else Unusable
            raise kind(f"it has format {version}, and this release reads {FORMAT}")
        return msgspec.json.decode(value, type=CommitMarker)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise Unusable("its mark is unreadable") from None
