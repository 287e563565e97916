"""One engine's part of every world, when worlds are split by player."""

from typing import Annotated

import msgspec

from schemas.fields import doc
from schemas.table import Row

STEPS = 1 << 48
"""Each shard counts its steps in a range this long, so no two give a row the same version."""
FIRST_STEP = 1 << 40
"""Where it begins within that range: above every version that release 0.1.0 gave a row."""
PEOPLE_FIRST_STEP = 1 << 62
"""The people stage counts its steps above those of every shard."""

NO_GROUPS = (
    'Group analysis is off: with kafka.key = "player", a group\'s members are in different shards.'
)

ShardNumber = Annotated[
    int, doc("The partition, in a [split world](../running/splitting.md); else 0")
]


class Shard(msgspec.Struct, frozen=True):
    number: int = 0
    of: int = 1

    @property
    def split(self) -> bool:
        return self.of > 1

    @property
    def first_step(self) -> int:
        return self.number * STEPS + FIRST_STEP

    def sign(self, rows: dict[type[Row], list[Row]]) -> None:
        """Fill in `shard`, which is in the key of tables that have a row from each shard."""
        for kind, batch in rows.items():
            if "shard" in kind.__struct_fields__:
                rows[kind] = [msgspec.structs.replace(row, shard=self.number) for row in batch]


WHOLE = Shard()
