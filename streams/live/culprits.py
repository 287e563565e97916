"""Finding what makes the engine raise, with engines that are thrown away afterwards."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing

from aiokafka import TopicPartition

from schemas.errors import Rejected
from sinks.blocks import Blocks
from streams.live.failures import Failure, failure_of
from streams.live.intake import Intake
from streams.live.reader import open_reader
from streams.live.records import Record

STRIDE = 500
SCOUTED_RECORDS = 50_000


async def scout(intake: Intake, first: Failure, progress: Callable[[], None]) -> list[Failure]:
    """`first`, and all that fails on the same line if the spoilt engine goes on from there."""
    found = {first: None}
    ahead = range(first.offset, first.offset + SCOUTED_RECORDS)
    async for records in _read(intake, ahead):
        for record in records:
            for place, (_, apply) in enumerate(intake.steps(record)):
                if (record.offset, place) < (first.offset, first.place):
                    continue
                while failure := _attempt(apply, record.offset, place):
                    if failure.reason != first.reason or failure in found:
                        break
                    found[failure] = None
                    # After a timer, the same record goes on to the next one that is due.
                    if not failure.timer:
                        break
        intake.drop_messages()
        progress()
    return list(found)


async def search(intake: Intake, saved: int, suspects: range, progress: Callable[[], None]) -> None:
    """Raise RecordFailed for the first suspect after which a loaded engine can't give its rows."""

    def give_rows() -> None:
        Blocks(intake.engine.take_rows())

    async with aclosing(_read(intake, range(saved, suspects.stop))) as strides:
        async for records in strides:
            for record in records:
                intake.feed_one(record, give_rows if record.offset >= suspects.start else None)
            intake.drop_messages()
            progress()


def _attempt(apply: Callable[[], None], offset: int, place: int) -> Failure | None:
    try:
        apply()
    except Rejected:
        pass
    except Exception as error:
        return failure_of(error, offset, place)
    return None


async def _read(intake: Intake, offsets: range) -> AsyncGenerator[list[Record], None]:
    events = TopicPartition(intake.topics.events, intake.partition)
    async with open_reader(intake.topics) as reader:
        end = min(offsets.stop, (await reader.span(events)).stop)
        async for records in reader.read(events, range(offsets.start, end)):
            for start in range(0, len(records), STRIDE):
                yield records[start : start + STRIDE]
                await asyncio.sleep(0)
