"""What the events topic holds: events, and the records that playpulse marks with a header."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import msgspec
from aiokafka.partitioner import murmur2

from schemas.errors import Rejected
from schemas.settings import Analysis

KIND = "playpulse"
INCARNATION = "playpulse.incarnation"
DETAIL = "playpulse.detail"
CAUSE = "playpulse.cause"

TICK = b"tick"
SETTINGS = b"settings"
FORWARD = b"forward"
UNREADABLE = b"unreadable"
FAILURES = b"failures"
ERASURES = b"erasures"

# Brokers refuse a batch of over 1 MiB by default.
MAX_VALUE_BYTES = 1_000_000
FORWARD_BYTES = 256 * 1024
NOTED_TOGETHER = 50

Headers = Sequence[tuple[str, bytes]]


class Record(Protocol):
    """A record as it is read. Its timestamp is the time of its append."""

    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Headers


class Message(NamedTuple):
    """A record to be written."""

    key: bytes | None
    value: bytes | None
    headers: Headers = ()


class Misplaced(msgspec.Struct, array_like=True, gc=False):
    """An event on its way to its world's partition, with where and when it was first appended."""

    partition: int
    offset: int
    received: int
    payload: bytes


decode_forward = msgspec.msgpack.Decoder(list[Misplaced]).decode
decode_settings = msgspec.json.Decoder(Analysis).decode


# The hash is slow in Python, so there is room for all the players who are online.
@functools.lru_cache(maxsize=200_000)
def partition_of(key: str, partitions: int) -> int:
    """The partition of a server's or a player's id, as Kafka's Java client chooses it."""
    return int(murmur2(key.encode()) & 0x7FFFFFFF) % partitions


def tick() -> Message:
    return Message(None, b"", [(KIND, TICK)])


def settings_record(analysis: Analysis, incarnation: str) -> Message:
    return Message(None, msgspec.json.encode(analysis), _marked(SETTINGS, incarnation))


def forwards(events: Sequence[Misplaced], incarnation: str) -> Iterator[Message]:
    """The events in their order, many to a message."""
    first = size = 0
    for after, event in enumerate(events, 1):
        size += len(event.payload)
        if size >= FORWARD_BYTES or after == len(events):
            bundle = msgspec.msgpack.encode(events[first:after])
            yield Message(None, bundle, _marked(FORWARD, incarnation))
            first, size = after, 0


def noting(kind: bytes, items: Sequence[object], incarnation: str) -> list[Message]:
    """Notes of what an owner did, each a JSON list. The engine ignores them."""
    parts = (items[at : at + NOTED_TOGETHER] for at in range(0, len(items), NOTED_TOGETHER))
    return [Message(None, msgspec.json.encode(part), _marked(kind, incarnation)) for part in parts]


def no_erasures(incarnation: str) -> Message:
    return Message(None, b"[]", _marked(ERASURES, incarnation))


def notes(batch: Iterable[Record], kind: bytes, incarnation: str) -> list[bytes]:
    """The values of the records of this kind that these workers wrote."""
    marks = _marked(kind, incarnation)
    return [each.value or b"" for each in batch if each.headers and list(each.headers) == marks]


def unreadable(raw: bytes, origin: str, why: Rejected) -> Message:
    """A log's record that is no event. A worker makes it a dead letter for the same reason."""
    detail = f"{str(why).removeprefix(f'{why.cause}: ')[:2000]} ({origin})"
    headers = [(CAUSE, why.cause.encode()), (DETAIL, detail.encode(errors="replace"))]
    return Message(None, raw[:MAX_VALUE_BYTES], [(KIND, UNREADABLE), *headers])


def _marked(kind: bytes, incarnation: str) -> Headers:
    return [(KIND, kind), (INCARNATION, incarnation.encode())]
