"""Finding what makes the engine raise, with engines that are thrown away afterwards."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from functools import partial

from aiokafka import TopicPartition

from schemas.errors import Rejected
from streams.live.failures import Failure, RecordFailed, TakingFailed, failure_of, taking
from streams.live.intake import Intake
from streams.live.reader import open_reader
from streams.live.records import Record
from streams.live.recovery import Recovery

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


async def search(
    recovery: Recovery, partition: int, until: int, progress: Callable[[], None]
) -> Failure | None:
    """The first record after which the engine cannot give its rows or its state."""
    sound = -1
    for closely in (False, True):
        memory = await recovery.recover(partition, None, progress)
        intake, check = memory.intake, partial(_take_all, memory.intake)
        try:
            check()
        except TakingFailed:
            return None
        try:
            async with aclosing(_read(intake, range(memory.position, until))) as strides:
                async for records in strides:
                    for record in records:
                        intake.feed_one(
                            record, check if closely and record.offset > sound else None
                        )
                    check()
                    sound = sound if closely else records[-1].offset
                    progress()
        except RecordFailed as failed:
            return failed.failure
        except TakingFailed:
            continue
        break
    return None


def _attempt(apply: Callable[[], None], offset: int, place: int) -> Failure | None:
    try:
        apply()
    except Rejected:
        pass
    except Exception as error:
        return failure_of(error, offset, place)
    return None


def _take_all(intake: Intake) -> None:
    intake.drop_messages()
    with taking():
        intake.engine.take_rows()
        intake.engine.take_changes()


async def _read(intake: Intake, offsets: range) -> AsyncGenerator[list[Record], None]:
    events = TopicPartition(intake.topics.events, intake.partition)
    async with open_reader(intake.topics) as reader:
        end = min(offsets.stop, (await reader.span(events)).stop)
        async for records in reader.read(events, range(offsets.start, end)):
            for start in range(0, len(records), STRIDE):
                yield records[start : start + STRIDE]
                await asyncio.sleep(0)
