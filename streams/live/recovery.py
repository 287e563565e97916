"""What a new owner remembers of its partition. It must have fenced the former owner first."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from aiokafka import TopicPartition

from processors.engine import Engine
from schemas import metrics
from schemas.errors import PlaypulseError
from schemas.settings import Analysis
from streams.live.intake import Intake
from streams.live.reader import Reader, open_reader
from streams.live.saved_state import Mark, Pieces, SavedState
from streams.live.topics import Topics
from streams.live.withheld import Withheld

log = logging.getLogger(__name__)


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
                found = SavedState()
                async for records in reader.read(state, saved):
                    found.read(records)
                    progress()
                memory = self._restore(partition, found, events.start, saved.stop)
                source = "restored" if found.mark() else "fresh"
        self._check_nothing_is_lost(partition, memory, events)
        metrics.LOADS.labels(source).inc()
        log.info("Partition %d resumes at offset %d (%s)", partition, memory.position, source)
        return memory

    def _restore(self, partition: int, found: SavedState, first: int, state_end: int) -> Memory:
        topics = self.topics
        records, pieces = found.join()
        mark = found.mark() or Mark(first, first, "", topics.incarnation, topics.partitions)
        if mark.partitions != topics.partitions:
            raise topics.repartitioned(mark.partitions, topics.partitions)
        if mark.incarnation != topics.incarnation:
            raise self._recreated()
        withheld = Withheld.take_from(records)
        engine = Engine.restore(records) if records else Engine(self.analysis)
        intake = Intake(engine, topics, partition)
        return Memory(intake, pieces, withheld, mark, mark.saved, state_end)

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


async def _is_silent(reader: Reader, state: TopicPartition, offsets: range) -> bool:
    return not any([records async for records in reader.read(state, offsets)])
