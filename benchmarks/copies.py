"""A large population from a small one: each player's saved records, copied under new ids.

This needs each player's and each person's records to be named after them, with ids in plain text.
"""

import json
import re
from collections.abc import Mapping

from processors.people.person import person_id
from processors.people.stage import PeopleStage
from processors.runtime.checkpoint import CHUNK_BYTES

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


def unchunked(saved: Mapping[str, bytes]) -> dict[str, bytes]:
    """Each value whole, since an id may lie across the end of a chunk."""
    values = {}
    for name, value in saved.items():
        if "[" not in name:
            values[name] = value
        elif len(json.loads(name[name.index("[") :])) == 3:
            chunks = [value]
            while chunk := saved.get(f"{name[:-1]},{len(chunks)}]"):
                chunks.append(chunk)
            values[name] = b"".join(chunks)
    return values


def copied(saved: Mapping[str, bytes], origins: Origins, copies: int) -> dict[str, bytes]:
    """A record that is nobody's own is kept once, and speaks of the first copy."""
    whole = unchunked(saved)
    cut = [(_IDS.split(name.encode()), _IDS.split(value)) for name, value in whole.items()]
    records = {}
    # Copy by copy, since like records side by side would compress better than a real game's.
    for number in reversed(numbers(copies)):
        new = {MARK.encode(): number.encode()}
        for old, parts in origins.items():
            renamed = (part and part.replace(MARK, number) for part in parts)
            new[old.encode()] = person_id(*renamed).encode()
        for name, value in cut:
            records |= _chunks(_joined(name, new).decode(), _joined(value, new))
    return records


def _chunks(name: str, value: bytes) -> dict[str, bytes]:
    if "[" not in name:
        return {name: value}
    return {
        f"{name[:-1]},{at // CHUNK_BYTES}]" if at else name: value[at : at + CHUNK_BYTES]
        for at in range(0, len(value), CHUNK_BYTES)
    }


def _joined(parts: list[bytes], new: dict[bytes, bytes]) -> bytes:
    """Always a new object. Copies that shared their bytes would take less memory than players."""
    return bytes(bytearray().join(map(new.get, parts, parts)))
