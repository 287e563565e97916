"""Rows of any tables, encoded as they are added."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from schemas.erasure import Erasure, PersonErasure
from schemas.table import Row
from sinks.native import Block

Rows = Mapping[type[Row], Sequence[Row]]


class Encoded(NamedTuple):
    """What `Blocks` held, in a form that can go to another process."""

    by_kind: dict[type[Row], bytes]
    erasures: list[Erasure | PersonErasure]


class Blocks:
    def __init__(self, rows: Rows | None = None) -> None:
        self.by_kind: dict[type[Row], Block] = {}
        self.erasures: list[Erasure | PersonErasure] = []
        """These are orders, to be carried out once the rows are stored."""
        self.count = 0
        self.add(rows or {})

    def add(self, rows: Rows) -> None:
        for kind, batch in rows.items():
            self.count += len(batch)
            if kind is Erasure or kind is PersonErasure:
                self.erasures += [row for row in batch if isinstance(row, Erasure | PersonErasure)]
            elif batch:
                if kind not in self.by_kind:
                    self.by_kind[kind] = Block(kind)
                self.by_kind[kind].extend(batch)

    def take_encoded(self) -> Encoded:
        taken = Encoded({kind: each.encode() for kind, each in self.by_kind.items()}, self.erasures)
        self.by_kind, self.erasures, self.count = {}, [], 0
        return taken
