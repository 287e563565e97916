"""JSON Lines, and JSON documents: arrays of records, or records printed over several lines."""

from collections.abc import Iterator, Sequence
from itertools import count

import msgspec

from schemas.event_parser import MAX_RECORD_BYTES
from streams.logs.entries import Chunk, Entry, Unreadable
from streams.logs.json_document import Cutter
from streams.logs.portions import past
from streams.logs.source import Batch, Record, not_text, too_large
from streams.logs.text import Text

_decode = msgspec.json.Decoder().decode


class JsonRecords:
    columns: Sequence[str] | None = None

    def __init__(self, text: Text, document: bool, key: str | None = None) -> None:
        self.name = text.name
        self.form = f"{'JSON' if document else 'JSON Lines'} in {text.encoding}"
        self._text = text
        self._document = document
        self._key = key

    def chunks(self) -> Iterator[Chunk]:
        """The records as they stand, for a log that is in playpulse's own schema."""
        for chunk in self._elements() if self._document else self._lines():
            yield chunk if self._text.codec == "utf-8" else self._in_utf8(chunk)

    def batches(self) -> Iterator[Batch]:
        return self.batches_past(0.0)

    def batches_past(self, share: float) -> Iterator[Batch]:
        for chunk in past(share, self.chunks()):
            batch = Batch(unreadable=chunk.unreadable, progress=chunk.progress)
            for entry in chunk.entries:
                batch.add(_record(entry))
            yield batch

    def _lines(self) -> Iterator[Chunk]:
        for first, lines, progress in self._text.lines():
            # Only a block's first line can be long, and blank lines sort before any object.
            if len(lines[0]) <= MAX_RECORD_BYTES and min(lines) >= b"{":
                yield Chunk(list(map(Entry, count(first), lines)), progress=progress)
                continue
            chunk = Chunk([], progress=progress)
            for number, line in enumerate(lines, first):
                if len(line) > MAX_RECORD_BYTES:
                    chunk.unreadable.append(too_large(number, line))
                elif line.strip(b" \t\x1a"):
                    chunk.entries.append(Entry(number, line))
            yield chunk

    def _elements(self) -> Iterator[Chunk]:
        cutter = Cutter(self.name, self._key)
        for block, progress in self._text.blocks():
            yield cutter.cut(block, progress)
        yield cutter.finish()

    def _in_utf8(self, chunk: Chunk) -> Chunk:
        entries = []
        for entry in chunk.entries:
            try:
                payload = entry.payload.decode(self._text.codec).encode(errors="replace")
                raw = entry.payload if payload != entry.payload else None
                entries.append(Entry(entry.line, payload, raw))
            except UnicodeDecodeError as error:
                chunk.unreadable.append(not_text(entry.line, entry.payload, error))
        chunk.entries = entries
        return chunk


def _record(entry: Entry) -> Record | Unreadable:
    raw = entry.raw or entry.payload
    try:
        values = _decode(entry.payload)
    except UnicodeDecodeError as error:
        return not_text(entry.line, raw, error)
    except msgspec.DecodeError as error:
        return Unreadable(entry.line, raw, "not JSON", str(error))
    except RecursionError:
        return Unreadable(entry.line, raw, "nested too deeply", "the JSON has hundreds of levels")
    if not isinstance(values, dict):
        return Unreadable(entry.line, raw, "not an object", "a record is one JSON object")
    return Record(entry.line, values, raw)
