"""Declaring a table: a struct of documented fields, with a name and a key."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import msgspec


class Row(msgspec.Struct, gc=False, omit_defaults=True):
    """A row of a table. Once emitted it belongs to the sink: nothing in it may change."""


@dataclass(frozen=True)
class Table:
    name: str
    row: type[Row]
    key: tuple[str, ...]
    """Of the rows that share these columns, the one with the greatest `version` stands."""
    partition_by: str | None = None


TABLES: dict[type[Row], Table] = {}

R = TypeVar("R", bound=type[Row])


def table(name: str, *, key: tuple[str, ...], partition_by: str | None = None) -> Callable[[R], R]:
    def register(row: R) -> R:
        TABLES[row] = Table(name, row, key, partition_by)
        return row

    return register
