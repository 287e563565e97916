"""One engine's part of every world, when worlds are split by player."""

from typing import Annotated

import msgspec

from schemas.fields import doc
from schemas.table import Row

STEPS = 1 << 48
"""Each shard counts its steps in a range this long, so no two give a row the same version."""

NO_GROUPS = (
    'Group analysis is off: with kafka.key = "player", a group\'s members are in different shards.'
)
NO_ACCOUNTS = (
    'Accounts are not joined: with kafka.key = "player", play on another character of an account '
    "does not count as a return."
)

ShardNumber = Annotated[int, doc("The partition, in a [split world](../splitting.md); else 0")]


class Shard(msgspec.Struct, frozen=True):
    number: int = 0
    of: int = 1

    @property
    def split(self) -> bool:
        return self.of > 1

    @property
    def first_step(self) -> int:
        return self.number * STEPS

    def share(self, budget: int, day: int) -> int:
        """The shares add up to the budget, and the shards take turns at what is left over.

        >>> [[Shard(number, 3).share(7, day) for number in range(3)] for day in range(2)]
        [[3, 2, 2], [2, 3, 2]]
        """
        return budget // self.of + int((self.number - day) % self.of < budget % self.of)

    def sign(self, rows: dict[type[Row], list[Row]]) -> None:
        """Fill in `shard`, which is in the key of tables that have a row from each shard."""
        for kind, batch in rows.items():
            if "shard" in kind.__struct_fields__:
                rows[kind] = [msgspec.structs.replace(row, shard=self.number) for row in batch]


WHOLE = Shard()
