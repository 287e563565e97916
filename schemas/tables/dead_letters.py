"""Records that could not be used."""

from typing import Annotated

from schemas.errors import Rejected
from schemas.event_parser import MAX_RECORD_BYTES
from schemas.fields import Time, Word, doc
from schemas.table import Row, table


@table("dead_letters", key=("source", "origin"))
class DeadLetter(Row):
    """Every rejected record, and every alert that a webhook never took, with its bytes."""

    source: Annotated[str, doc("The file's content digest, or the topic's name")]
    origin: Annotated[
        str, doc("`file:line` or `topic:partition:offset` (an alert adds `:endpoint`)")
    ]
    at: Annotated[Time, doc("When it was read, or appended to the topic")]
    cause: Annotated[Word, doc("The kind of fault, to count by")]
    reason: Annotated[str, doc("What is wrong with it")]
    raw: Annotated[bytes, doc("The bytes as received, up to twice the limit of a record")]
    version: int = 0


def dead_letter(source: str, origin: str, at: int, why: Rejected, raw: bytes) -> DeadLetter:
    return DeadLetter(source, origin, at, why.cause, str(why), raw[: 2 * MAX_RECORD_BYTES])
