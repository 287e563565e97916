"""The events topic, as logged, through fresh engines. They give what the live run must have."""

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing

from aiokafka import TopicPartition

from processors.engine import Engine
from schemas.errors import PlaypulseError
from schemas.settings import Analysis
from streams.live import records
from streams.live.intake import Intake
from streams.live.reader import Reader, open_reader
from streams.live.topics import Topics


async def replay_topic(topics: Topics, until: Mapping[int, int]) -> AsyncIterator[Engine]:
    """Yield a partition's engine after each batch, for its rows and messages to be taken.

    Each partition is read up to its offset in `until`, such as the workers' group has committed.
    Settings come from the log. Misplaced events count where their forwarded copies lie.
    """
    async with open_reader(topics) as reader:
        for partition, end in sorted(until.items()):
            tp = TopicPartition(topics.events, partition)
            offsets = await reader.span(tp)
            engine = Engine(await _first_settings(reader, tp, offsets, topics))
            intake = Intake(engine, topics, partition)
            async for batch in reader.read(tp, range(offsets.start, end)):
                intake.feed(batch)
                intake.take_misplaced()
                yield engine


async def _first_settings(
    reader: Reader, tp: TopicPartition, offsets: range, topics: Topics
) -> Analysis:
    """They also govern what was sent before any worker had started."""
    headers = list(records.settings_record(Analysis(), topics.incarnation).headers)
    async with aclosing(reader.read(tp, offsets)) as batches:
        async for batch in batches:
            for record in batch:
                if list(record.headers) == headers:
                    return records.decode_settings(record.value or b"")
    raise PlaypulseError(
        f"partition {tp.partition} of {tp.topic} holds no settings record: "
        "no worker has run it, or Kafka has deleted its beginning"
    )
