"""The events topic, as logged, through fresh engines. They give what the live run must have."""

from collections.abc import AsyncIterator, Mapping

from aiokafka import TopicPartition

from processors.engine import Engine
from schemas.errors import PlaypulseError
from schemas.settings import Analysis
from streams.live import records
from streams.live.failures import Failure, Failures, decode_failures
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
            settings, failures = await _look_ahead(reader, tp, offsets, topics)
            engine = Engine(settings, topics.shard(partition))
            intake = Intake(engine, topics, partition, Failures(failures))
            async for batch in reader.read(tp, range(offsets.start, end)):
                intake.feed(batch)
                intake.take_misplaced()
                yield engine


async def _look_ahead(
    reader: Reader, tp: TopicPartition, offsets: range, topics: Topics
) -> tuple[Analysis, list[Failure]]:
    """What governs records before its own: the first settings, and the notes of failures."""
    settings: list[bytes] = []
    failures: list[Failure] = []
    async for batch in reader.read(tp, offsets):
        settings = settings or records.notes(batch, records.SETTINGS, topics.incarnation)
        for note in records.notes(batch, records.FAILURES, topics.incarnation):
            failures += decode_failures(note)
    if settings:
        return records.decode_settings(settings[0]), failures
    raise PlaypulseError(
        f"partition {tp.partition} of {tp.topic} holds no settings record: "
        "no worker has run it, or Kafka has deleted its beginning"
    )
