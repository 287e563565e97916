"""A large population from a small one: each player's saved records, copied under new ids.

This needs each player's and each person's records to be named after them, with ids in plain text.
"""

import re
from collections.abc import Mapping

from processors.people.person import person_id
from processors.people.stage import PeopleStage

MARK = "~wxyz"
"""Ends every id of the small game, and is replaced by the number of the copy."""
_IDS = re.compile(rb"([0-9a-f]{20}|%b)" % MARK.encode())

Origins = dict[str, tuple[str | None, str, str]]
"""By each person's id, the account or the character that it is a hash of."""


def numbers(copies: int) -> list[str]:
    return [f"~{copy:04}" for copy in range(copies)]


def origins_in(stage: PeopleStage) -> Origins:
    return {
        each.id: (each.account, "", "") if each.account else (None, first.server, first.player)
        for each in stage.game.people.values()
        for first in each.members[:1]
    }


def copied(saved: Mapping[str, bytes], origins: Origins, copies: int) -> dict[str, bytes]:
    """A record that is nobody's own is kept once, and speaks of the first copy."""
    cut = [(_IDS.split(name.encode()), _IDS.split(value)) for name, value in saved.items()]
    records = {}
    # Copy by copy, since like records side by side would compress better than a real game's.
    for number in reversed(numbers(copies)):
        new = {MARK.encode(): number.encode()}
        for old, parts in origins.items():
            renamed = (part and part.replace(MARK, number) for part in parts)
            new[old.encode()] = person_id(*renamed).encode()
        for name, value in cut:
            records[_joined(name, new).decode()] = _joined(value, new)
    return records


def _joined(parts: list[bytes], new: dict[bytes, bytes]) -> bytes:
    """Always a new object. Copies that shared their bytes would take less memory than players."""
    return bytes(bytearray().join(map(new.get, parts, parts)))
