"""What a new owner remembers of its partition. It must have fenced the former owner first."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from aiokafka import TopicPartition, errors

from processors.engine import Engine
from schemas import metrics
from schemas.errors import PlaypulseError
from schemas.settings import Analysis
from streams.live.failures import Failures
from streams.live.intake import Intake
from streams.live.producer import Transactions, bounded
from streams.live.reader import Reader, open_reader
from streams.live.records import Message
from streams.live.saved_state import Mark, Newer, Pieces, SavedState, Unusable
from streams.live.topics import Topics
from streams.live.withheld import Withheld

log = logging.getLogger(__name__)

BARRIER_KEY = b"barrier"


@dataclass
class Memory:
    intake: Intake
    pieces: Pieces
    withheld: Withheld
    mark: Mark
    """The last one committed."""
    position: int
    """The engine has seen every record below this offset."""
    state_end: int
    """The offset in the state topic after the last record that this memory read or wrote."""


@dataclass(frozen=True)
class Recovery:
    topics: Topics
    analysis: Analysis
    accept_loss: bool

    async def catch_up(self, partition: int, transactions: Transactions) -> None:
        """Commit a record to the state's partition, and wait until a reader is told of it.

        A broker that restarts can leave a transaction without its marker. This supplies one, which
        would otherwise come after the load, and show records that the load had missed.
        """
        state = TopicPartition(self.topics.state, partition)
        end = (await transactions.commit({state: [Message(BARRIER_KEY, None)]}, {}))[state]
        async with open_reader(self.topics) as reader, bounded():
            while (await reader.span(state)).stop <= end:
                await asyncio.sleep(0.01)

    async def recover(
        self, partition: int, kept: Memory | None, progress: Callable[[], None]
    ) -> Memory:
        """The kept memory if nobody has committed since, else the saved state, else a fresh one."""
        state = TopicPartition(self.topics.state, partition)
        async with open_reader(self.topics) as reader:
            saved = await reader.span(state)
            events = await reader.span(TopicPartition(self.topics.events, partition))
            if kept and await _is_silent(reader, state, range(kept.state_end, saved.stop)):
                memory, source = kept, "kept"
            else:
                try:
                    found = await _load(reader, state, saved, progress)
                    memory = self._restore(partition, found, events.start, saved)
                except Unusable as why:
                    if (await reader.span(state)).stop != saved.stop:
                        # Compaction can take from under a reader what a later owner has replaced.
                        raise errors.KafkaError("another worker saves this partition") from why
                    raise self._refusal(partition, why) from None
                source = "restored" if memory.mark.seal else "fresh"
        self._check_nothing_is_lost(partition, memory, events)
        metrics.LOADS.labels(source).inc()
        log.info("Partition %d resumes at offset %d (%s)", partition, memory.position, source)
        return memory

    def _restore(self, partition: int, found: SavedState, first: int, saved: range) -> Memory:
        topics = self.topics
        mark, records, pieces = found.take()
        if mark is None and saved.start:
            raise Unusable("its records were deleted")
        mark = mark or Mark(first, first, "", topics.incarnation, topics.partitions)
        if mark.partitions != topics.partitions:
            raise topics.repartitioned(mark.partitions, topics.partitions)
        if mark.incarnation != topics.incarnation:
            raise self._recreated()
        withheld, failures = Withheld.take_from(records), Failures.take_from(records)
        shard = topics.shard(partition)
        try:
            engine = Engine.restore(records) if records else Engine(self.analysis, shard)
        except PlaypulseError as error:
            # The checksum held, so these are the bytes that some release wrote.
            raise Newer(str(error).rpartition(": ")[0] or str(error)) from error
        if engine.shard != shard:
            raise topics.rekeyed()
        intake = Intake(engine, topics, partition, failures)
        return Memory(intake, pieces, withheld, mark, mark.saved, saved.stop)

    def _refusal(self, partition: int, why: Unusable) -> PlaypulseError:
        where = f"the checkpoint in {self.topics.state}, partition {partition},"
        afresh = f"{self.topics.start_afresh}. That empties the store: docs/operations.md says how "
        afresh += "to keep its history"
        if isinstance(why, Newer):
            return PlaypulseError(
                f"{where} is from another release ({why}): upgrade this worker to the release "
                f"that saved it. {afresh}"
            )
        return PlaypulseError(f"{where} cannot be used: {why}. {afresh}")

    def _check_nothing_is_lost(self, partition: int, memory: Memory, held: range) -> None:
        if memory.position > held.stop:
            raise self._recreated()
        if memory.position < held.start:
            loss = (
                f"Kafka deleted offsets {memory.position} to {held.start - 1} of "
                f"{self.topics.events}, partition {partition}, before they were processed and saved"
            )
            if not self.accept_loss:
                raise PlaypulseError(
                    f"{loss}. To go on without them, run `playpulse worker --accept-loss`; "
                    "and raise the topic's retention.ms"
                )
            log.warning("%s: going on without them", loss)
            memory.position = held.start

    def _recreated(self) -> PlaypulseError:
        topics = self.topics
        return PlaypulseError(
            f"{topics.events} is not the topic that {topics.state} was saved from: it was deleted "
            f"and made again, or cut short. {topics.start_afresh}"
        )


async def _load(
    reader: Reader, state: TopicPartition, offsets: range, progress: Callable[[], None]
) -> SavedState:
    found = SavedState()
    try:
        async for records in reader.read(state, offsets):
            found.read(records)
            progress()
    except errors.CorruptRecordException:
        raise Unusable("a record is corrupt on the broker's disk") from None
    return found


async def _is_silent(reader: Reader, state: TopicPartition, offsets: range) -> bool:
    keys = {record.key async for records in reader.read(state, offsets) for record in records}
    return keys <= {BARRIER_KEY}
