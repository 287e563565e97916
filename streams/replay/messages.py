"""What goes to a play partition of a replay, and what comes back."""

from functools import cache
from typing import Any, Self

import msgspec

from schemas.errors import Rejected
from schemas.event import Event
from schemas.owner import Owner
from schemas.tables.summaries import Summary
from streams.partition.failures import Failure

BY_MARK, MARK_ITSELF, BY_EVENT = range(3)
"""The order of one record's summaries."""


class Message(msgspec.Struct):
    """It is pickled as MessagePack, which takes a fraction of the time."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (type(self), msgspec.msgpack.encode(self))


def _unpack(kind: type[Message], packed: bytes) -> Message:
    return _decoder(kind).decode(packed)


@cache
def _decoder(kind: type[Message]) -> msgspec.msgpack.Decoder[Message]:
    return msgspec.msgpack.Decoder(kind)


class Play(msgspec.Struct, array_like=True, gc=False, tag=0):
    position: int
    event: bytes | Event
    """Between processes it goes as its payload, since an Event costs as much as parsing does."""
    blanked: list[str] | None = None
    """Its fields that name somebody who was erased."""


class Mark(msgspec.Struct, array_like=True, gc=False, tag=1):
    position: int
    moment: int
    received: int


class Work(Message):
    """A partition's events among some consecutive records, and all the time marks."""

    inputs: list[Play | Mark] = []
    ends_batch: bool = False
    """If so, provisional rows are written."""


class Caused(msgspec.Struct, array_like=True, gc=False):
    position: int
    turn: int
    summary: Summary

    def order(self) -> tuple[Any, ...]:
        """Sorts the summaries of all partitions as a single one would have given them."""
        if self.turn == BY_MARK:
            return self.position, self.turn, self.summary.at, self.summary.server
        return self.position, self.turn


class Reject(msgspec.Struct, array_like=True):
    """A record that was rejected or, if there is a `part`, only one of its steps."""

    position: int
    cause: str
    detail: str
    owner: Owner | None
    raw: bytes
    part: str

    @classmethod
    def of(cls, position: int, why: Rejected, raw: bytes = b"", part: str = "") -> Self:
        detail = str(why).removeprefix(f"{why.cause}: ")
        return cls(position, why.cause, detail, why.owner, raw, part)

    def why(self) -> Rejected:
        return Rejected(self.cause, self.detail, self.owner)


class Played(Message):
    """What came of a partition's work, apart from rows."""

    summaries: list[Caused] = []
    rejects: list[Reject] = []
    counts: dict[str, int] = {}
    """Since the partition began."""
    failure: Failure | None = None
    """Where it stopped, if it did."""
