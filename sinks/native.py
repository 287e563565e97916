"""Rows in ClickHouse's Native format, which it takes in many times faster than JSON or RowBinary.

The format goes by columns, each under its name and type, so their order in the table is free.
"""

import math
from base64 import b64encode
from collections.abc import Sequence
from typing import Any, Final, final

from librt.strings import BytesWriter, write_f64_le, write_i32_le, write_i64_le
from msgspec.structs import astuple
from mypy_extensions import i64, u8

from schemas.table import Row
from sinks.ddl import row_columns

_TEXT: Final = 0
_WORD: Final = 1
_FLOAT: Final = 2
_INTEGER: Final = 3
_BOOL: Final = 4
_ARRAY: Final = 5
_MAP: Final = 6
_FORMS: Final = {
    "String": _TEXT,
    "LowCardinality": _WORD,
    "Float64": _FLOAT,
    "Int64": _INTEGER,
    "DateTime64": _INTEGER,
    "Bool": _BOOL,
    "Array": _ARRAY,
    "Map": _MAP,
}
_WIDTHS: Final = {_TEXT: 1, _WORD: 4, _BOOL: 1}
"""The bytes of an empty value, where they are not 8."""

_values_of: Final = astuple

_DICTIONARY_VERSION: Final = b"\x01\0\0\0\0\0\0\0"
_OWN_DICTIONARY_AND_32_BIT_INDEXES: Final = 0x602


@final
class Block:
    """Gathers rows of one kind.

    None, NaN and infinity become NULL or, where the column has no NULL, zero or empty. An integer
    past 64 bits becomes the nearest within them, bytes base64, and a lone surrogate its escape.
    """

    def __init__(self, kind: type[Row]) -> None:
        self.rows: i64 = 0
        self._declared = row_columns(kind)
        self._columns = [_Column(column.type) for column in self._declared]

    def extend(self, rows: Sequence[Row]) -> None:
        columns = self._columns
        for row in rows:
            values: tuple[object, ...] = _values_of(row)
            for place in range(len(values)):
                if (value := values[place]) is not None:
                    columns[place].put(self.rows, value)
            self.rows += 1

    def size(self) -> int:
        """About how many bytes it takes."""
        return sum([column.size(self.rows) for column in self._columns])

    def encode(self) -> bytes:
        head = BytesWriter()
        _write_length(head, len(self._columns))
        _write_length(head, self.rows)
        parts = [head.getvalue()]
        for declared, column in zip(self._declared, self._columns, strict=True):
            head = BytesWriter()
            _write_text(head, declared.name)
            _write_text(head, declared.type)
            head.write(_DICTIONARY_VERSION * declared.type.count("LowCardinality"))
            parts += [head.getvalue(), *column.parts(self.rows)]
        return b"".join(parts)


@final
class _Column:
    """One class for all types, since compiled code checks a subclass at every call."""

    def __init__(self, kind: str) -> None:
        nullable = kind.removeprefix("LowCardinality(").startswith("Nullable(")
        name, _, inner = kind.removeprefix("Nullable(").partition("(")
        form = _FORMS[name.rstrip(")")]
        self.form: Final[i64] = form
        self.width: Final[i64] = _WIDTHS.get(form, 8)
        self.rows: i64 = 0
        self.values: Final = BytesWriter()
        """For a word, its index; for an array or a map, where its items end."""
        self.marks_nulls: Final = nullable and form != _WORD
        self.nulls: Final = BytesWriter()
        self.words: Final[dict[object, int]] = {None if nullable else "": 0}
        nested = inner.split(", ", 1) if form == _MAP else [inner] if form == _ARRAY else []
        self.nested: Final = [_Column(each) for each in nested]
        self.items: i64 = 0

    def put(self, row: i64, value: Any) -> None:
        """Rows that were passed over are empty."""
        if self.rows < row:
            self.fill(row)
        form, values = self.form, self.values
        if form == _TEXT:
            _write_text(values, value if isinstance(value, str) else b64encode(value).decode())
        elif form == _WORD:
            index = self.words.get(value)
            if index is None:
                index = self.words[value] = len(self.words)
            write_i32_le(values, index)
        elif form == _FLOAT:
            number: float = value
            if math.isnan(number) or math.isinf(number):
                return
            write_f64_le(values, number)
        elif form == _INTEGER:
            try:
                whole: i64 = value
                write_i64_le(values, whole)
            except (OverflowError, TypeError, ValueError):
                write_i64_le(values, max(-(2**63), min(int(value), 2**63 - 1)))
        elif form == _BOOL:
            values.append(u8(1 if value else 0))
        else:
            self.put_items(value)
        if self.marks_nulls:
            self.nulls.append(0)
        self.rows = row + 1

    def put_items(self, value: Any) -> None:
        first, last = self.nested[0], self.nested[-1]
        if self.form == _MAP:
            entries: dict[object, object] = value
            for key, item in entries.items():
                first.put(self.items, key)
                last.put(self.items, item)
                self.items += 1
        else:
            for item in value:
                last.put(self.items, item)
                self.items += 1
        write_i64_le(self.values, self.items)

    def fill(self, rows: i64) -> None:
        width, values = self.width, self.values
        while self.rows < rows:
            if width == 8:
                write_i64_le(values, self.items)
            elif width == 4:
                write_i32_le(values, 0)
            else:
                values.append(0)
            if self.marks_nulls:
                self.nulls.append(1)
            self.rows += 1

    def size(self, rows: i64) -> int:
        own = len(self.values) + (rows - self.rows) * self.width
        return int(own) + sum([column.size(self.items) for column in self.nested])

    def parts(self, rows: i64) -> list[bytes]:
        self.fill(rows)
        parts = [self.nulls.getvalue(), self.values.getvalue()]
        if self.form == _WORD and rows:
            head = BytesWriter()
            write_i64_le(head, _OWN_DICTIONARY_AND_32_BIT_INDEXES)
            write_i64_le(head, len(self.words))
            for word in self.words:
                _write_text(head, str(word or ""))
            write_i64_le(head, rows)
            parts[0] = head.getvalue()
        for column in self.nested:
            parts += column.parts(self.items)
        return parts


def _write_text(out: BytesWriter, text: str) -> None:
    try:
        encoded = text.encode()
    except UnicodeEncodeError:
        encoded = text.encode(errors="backslashreplace")
    _write_length(out, len(encoded))
    out.write(encoded)


def _write_length(out: BytesWriter, length: i64) -> None:
    while length > 127:
        out.append(u8(length & 127 | 128))
        length >>= 7
    out.append(u8(length))
