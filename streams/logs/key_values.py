"""Lines of key=value pairs: logfmt, and the xlogfiles of roguelike servers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec

from schemas.event_parser import MAX_RECORD_BYTES
from streams.logs.entries import Unreadable
from streams.logs.portions import past
from streams.logs.source import Batch, Record, not_text, too_large
from streams.logs.text import Text

_KEY = r"[A-Za-z_@][\w.@-]{0,99}"
_QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_DATE_AND_TIME = re.compile(r"[0-9./-]{6,10} [0-9]+:[0-9:.,+Z-]+(?: (?:[AP]M|UTC|[+-][0-9:]+))?")
_HEADER = re.compile(r"[^=,;|\t]*+(?:[,;|\t][^=,;|\t]*+)+")
_FIRST_KEY = re.compile(rf"(?<!\S)({_KEY})=")
_LATER_KEY = re.compile(rf"={_QUOTED}|([\t:;,|&] ?| ){_KEY}(?==)")


def separator_of(lines: list[str]) -> str | None:
    """What stands between the pairs of these lines. None if they are not lines of pairs."""
    lines = [line[:4096] for line in lines if line.strip() and not line.startswith("#")]
    marks = list(map(_marks, lines))
    # A table may have pairs in its title and its cells, but its header has none.
    has_header = any(map(_HEADER.fullmatch, lines[:10])) and not _FIRST_KEY.match(lines[0])
    if has_header or sum(map(bool, marks)) <= len(marks) / 2:
        return None
    return Counter(mark for line in marks for mark in line).most_common(1)[0][0]


def _marks(line: str) -> list[str]:
    first = _FIRST_KEY.search(line)
    return [mark[0] for mark in _LATER_KEY.findall(line, first.end() - 1) if mark] if first else []


class KeyValueLines:
    """A value runs up to the next key, so a time may hold the separator without quotes.

    `stated` says that the mapping names the separator, and so vouches for spaces in values.
    """

    columns: Sequence[str] | None = None

    def __init__(self, text: Text, separator: str, stated: bool) -> None:
        self.name = text.name
        self.form = f"key=value lines in {text.encoding}, separated by {separator!r}"
        self._text = text
        self._separator = separator
        self._spaces_unclear = separator == " " and not stated
        mark = re.escape(separator)
        self._pair = re.compile(rf"({_KEY})=({_QUOTED}|.*?)(?:{mark} ?(?={_KEY}=)|{mark}?\Z)")

    def batches(self) -> Iterator[Batch]:
        return self.batches_past(0.0)

    def batches_past(self, share: float) -> Iterator[Batch]:
        for first, lines, progress in past(share, self._text.lines()):
            batch = Batch(progress=progress)
            for number, raw in enumerate(lines, first):
                if raw.strip(b" \t\x1a") and not raw.startswith(b"#"):
                    batch.add(self._record(number, raw))
            yield batch

    def _record(self, number: int, raw: bytes) -> Record | Unreadable:
        if len(raw) > MAX_RECORD_BYTES:
            return too_large(number, raw)
        try:
            pairs = self._pairs(raw.decode(self._text.codec))
        except UnicodeDecodeError as error:
            damaged = not_text(number, raw, error)
            damaged.cells = dict(self._pairs(raw.decode(self._text.codec, "replace")))
            return damaged
        values: dict[str, str] = {}
        try:
            for key, written in pairs:
                value = self._value(key, written)
                if values.setdefault(key, value) != value:
                    raise ValueError(f"{key} has two values")
        except ValueError as error:
            cells = {key: written.strip('"') for key, written in reversed(pairs)}
            return Unreadable(number, raw, "not key=value", str(error), cells=cells)
        if not values:
            return Unreadable(number, raw, "not key=value", "the line has no pair")
        return Record(number, values, raw)

    def _pairs(self, line: str) -> list[tuple[str, str]]:
        if not (first := _FIRST_KEY.search(line)):
            return []
        pairs = self._pair.findall(line.rstrip(), first.start())
        prefix = line[: first.start()].strip()
        return [("_prefix", prefix), *pairs] if prefix else pairs

    def _value(self, key: str, written: str) -> str:
        if key == "_prefix":
            return written
        if self._separator == ":" and not re.fullmatch(_QUOTED, written):
            # An xlogfile has no quoting, and may double a colon that is part of a value.
            return written.replace("::", ":")
        if not written.startswith('"'):
            written = written.strip()
            if self._spaces_unclear and " " in written and not _DATE_AND_TIME.fullmatch(written):
                raise ValueError(
                    f"{key} has a space but no quotes. If its value runs up to the next key, "
                    'set delimiter = " " under [input] in a mapping file'
                )
            return written
        try:
            return msgspec.json.decode(written, type=str)
        except msgspec.DecodeError:
            raise ValueError(f"{key} has an unclosed quote, or a bad escape") from None
