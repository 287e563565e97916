"""Rows as text: an aligned table, CSV or JSON Lines."""

import csv
import re
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import msgspec
from rich.cells import cell_len

Columns = Sequence[str]
Rows = Sequence[Sequence[Any]]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def table_lines(columns: Columns, rows: Rows, null: str = "NULL") -> Iterator[str]:
    """
    >>> print(*table_lines(["name", "xp"], [["Aria", 21.92307], ["Bo", None]]), sep="\\n")
    name       xp
    ----  -------
    Aria  21.9231
    Bo       NULL
    """
    cells = [[null if value is None else _shown(value) for value in row] for row in rows]
    places = range(len(columns))
    widths = [max(cell_len(row[at]) for row in (columns, *cells)) for at in places]
    numeric = [any(type(row[at]) in (int, float) for row in rows) for at in places]
    for row in (columns, ["-" * width for width in widths], *cells):
        padded = (
            " " * (width - cell_len(cell)) + cell
            if right
            else cell + " " * (width - cell_len(cell))
            for cell, width, right in zip(row, widths, numeric, strict=True)
        )
        yield "  ".join(padded).rstrip()


def csv_text(columns: Columns, rows: Rows) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe.

    >>> csv_text(["name", "xp"], [["=1+1", -5]])
    "name,xp\\n'=1+1,-5\\n"
    """
    lines: list[str] = []
    # Only with its usual row ending does the writer quote a cell that holds a carriage return.
    writer = csv.writer(SimpleNamespace(write=lines.append))
    writer.writerows([_csv_cell(value) for value in row] for row in (columns, *rows))
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def json_lines(columns: Columns, rows: Rows) -> bytes:
    return msgspec.json.Encoder().encode_lines(dict(zip(columns, row, strict=True)) for row in rows)


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value:.3g}"
    # A player's name must not be able to drive the terminal.
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], _text(value))


def _csv_cell(value: Any) -> str:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return "" if value is None else _text(value)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
