"""Rows as text: an aligned table, CSV or JSON Lines."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from rich.cells import cell_len

from playpulse.terminal import visible

Columns = Sequence[str]
Rows = Sequence[Sequence[Any]]

# A spreadsheet may drop blanks and unseen characters, and take a full-width sign for a plain one.
_UNSEEN = r"[\s\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
_FORMULA = re.compile(rf"[\t\r]|{_UNSEEN}*+{_SIGN}")
_INNER_FORMULA = re.compile(rf'(?<=[;\t\r\n])(?=(?:"|(?![\t\r\n]){_UNSEEN})*+{_SIGN})')
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def table_lines(columns: Columns, rows: Rows, null: str = "NULL") -> Iterator[str]:
    """
    >>> print(*table_lines(["name", "xp"], [["Aria", 21.92307], ["Bo", None]]), sep="\\n")
    name       xp
    ----  -------
    Aria  21.9231
    Bo       NULL
    """
    columns = [visible(name) for name in columns]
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
    lines = (",".join(map(_csv_cell, row)) or '""' for row in (columns, *rows))
    return "".join(f"{line}\n" for line in lines)


def json_lines(columns: Columns, rows: Rows) -> bytes:
    objects = (dict(zip(columns, row, strict=True)) for row in rows)
    return visible(msgspec.json.Encoder().encode_lines(objects).decode(), keep="\n").encode()


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{value:.3g}"
    return visible(_text(value))


def _csv_cell(value: Any) -> str:
    if value is None:
        return ""
    if type(value) is int or (type(value) is str and value.isalnum()):
        return str(value)
    text = _text(value)
    if isinstance(value, str) and _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    if not _NEEDS_QUOTES.search(text):
        return text
    # A spreadsheet that splits at semicolons or tabs sees no quotes here, and starts cells within
    # this one. Only a formula that calls a function or a program is worth altering the text for.
    call = max(text.rfind("("), text.rfind("|"), 0)
    text = _INNER_FORMULA.sub("'", text[:call]) + text[call:]
    return '"' + text.replace('"', '""') + '"'


def _text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
