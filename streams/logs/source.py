"""Records as an archive holds them, before any mapping."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import msgspec

from schemas.event_parser import MAX_RECORD_BYTES
from streams.logs.entries import Unreadable

BATCH_ROWS = 1_000
_encode = msgspec.json.Encoder(enc_hook=str).encode


class Record(msgspec.Struct, gc=False):
    line: int
    values: dict[str, Any]
    raw: bytes


class Batch(msgspec.Struct):
    records: list[Record] = []
    unreadable: list[Unreadable] = []
    skipped: int = 0
    progress: float | None = None

    def add(self, record: Record | Unreadable) -> None:
        if isinstance(record, Record):
            self.records.append(record)
        else:
            self.unreadable.append(record)


class Source(Protocol):
    name: str
    form: str
    """How it is written, in words for a person."""

    @property
    def columns(self) -> Sequence[str] | None:
        """None where each record has keys of its own."""

    def batches(self) -> Iterator[Batch]:
        """Read from the start. Several readings may be under way at once."""
        ...


def too_large(line: int, raw: bytes) -> Unreadable:
    detail = f"the limit is {MAX_RECORD_BYTES:,} bytes a record; only its start is kept"
    if line == 1 and raw.startswith(b"{"):
        detail += '. If it wraps the real records, set records = "KEY" under [input] in a mapping'
    return Unreadable(line, raw[:4096], "too large", detail)


def not_text(line: int, raw: bytes, error: UnicodeDecodeError) -> Unreadable:
    detail = (
        f"byte {error.start + 1} doesn't fit the file's encoding; "
        "if many records say so, set `encoding` under [input] in a mapping file"
    )
    return Unreadable(line, raw, "not text", detail)


def typed_row(number: int, values: dict[str, Any]) -> Record | Unreadable:
    """A row of a database or a Parquet file. JSON stands in for its bytes."""
    raw = _encode(values)
    return too_large(number, raw) if len(raw) > MAX_RECORD_BYTES else Record(number, values, raw)
