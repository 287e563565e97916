"""A partition's owner: one task that fences, loads, processes and commits."""

import asyncio
import bisect
import logging
import time
from operator import attrgetter

from processors.output import Counts
from schemas import metrics
from schemas.settings.kafka import KafkaSettings
from streams.live.commits import Commits
from streams.live.inbox import Batch, Inbox
from streams.live.producer import KAFKA_FAULTS, Transactions
from streams.live.recovery import Memory, Recovery
from streams.live.row_buffer import RowBuffer
from streams.live.seams import HEARTBEAT_SECONDS
from streams.live.switch import Switch

log = logging.getLogger(__name__)

RELEASE_SECONDS = 12
IDLE_SECONDS = 0.1


class Owner:
    """Holds a partition from its assignment to its revocation, through any faults of Kafka."""

    def __init__(
        self,
        partition: int,
        kept: Memory | None,
        recovery: Recovery,
        rows: RowBuffer,
        switch: Switch,
        kafka: KafkaSettings,
    ) -> None:
        self.partition = partition
        self.inbox = Inbox()
        self.progressed = time.monotonic()
        self._recovery, self._rows, self._switch, self._kafka = recovery, rows, switch, kafka
        self._released = False
        self._furthest = -1
        self.task = asyncio.create_task(self._own(kept), name=f"partition {partition}")

    @property
    def running(self) -> bool:
        return self.inbox.seek is not None

    async def release(self) -> Memory | None:
        """Checkpoint and stop. The memory is returned only if it equals the checkpoint."""
        self._released = True
        if self.running:
            self.inbox.close()
            await asyncio.wait([self.task], timeout=RELEASE_SECONDS)
            if not self.task.done():
                log.warning("Partition %d is left at its last checkpoint", self.partition)
        self.task.cancel()
        await asyncio.wait([self.task])
        for gauge in (metrics.LAG, metrics.DELAY):
            gauge.remove(self.partition)
        return None if self.task.cancelled() or self.task.exception() else self.task.result()

    async def _own(self, memory: Memory | None) -> Memory | None:
        while not self._released:
            transactions = Transactions(self._recovery.topics, self.partition)
            try:
                await transactions.fence()
                memory = await self._recovery.recover(self.partition, memory, self._note_loading)
                commits = Commits(memory, transactions, self._rows, self._switch, self._kafka)
                await commits.announce(self._recovery.analysis)
                await self._run(memory, commits)
            except KAFKA_FAULTS as fault:
                memory = None
                metrics.KAFKA_FAILURES.inc()
                log.warning("Partition %d drops its memory after %r", self.partition, fault)
            finally:
                self.inbox.close()
                await transactions.close()
            if memory is None and not self._released:
                # Long enough to hear of a revocation, so as not to fence the rightful owner.
                await asyncio.sleep(2 * HEARTBEAT_SECONDS)
        return memory

    async def _run(self, memory: Memory, commits: Commits) -> None:
        self.inbox.open(memory.position)
        while not self._released:
            batches = await self.inbox.take(IDLE_SECONDS)
            for batch in batches:
                self._process(memory, batch)
            await commits.advance(batches[0].records[0].timestamp if batches else None)
            if memory.position > self._furthest:
                self._furthest, self.progressed = memory.position, time.monotonic()
            if self.inbox.lost:
                break  # The next recovery says what became of the records.
        await commits.finish()

    def _process(self, memory: Memory, batch: Batch) -> None:
        intake, records = memory.intake, batch.records
        if batch.follows < memory.mark.sent:
            resent = bisect.bisect_left(records, memory.mark.sent, key=attrgetter("offset"))
            intake.feed(records[:resent])
            intake.engine.take_messages()
            intake.engine.take_held_out()
            intake.take_misplaced()
            records = records[resent:]
        intake.feed(records)
        memory.position = batch.next
        _count(intake.engine.counts)
        metrics.LAG.labels(self.partition).set(max(batch.end - batch.next, 0))
        metrics.DELAY.labels(self.partition).set(time.time() - batch.records[-1].timestamp / 1000)

    def _note_loading(self) -> None:
        # Loading again after each fault is no progress.
        if self._furthest < 0:
            self.progressed = time.monotonic()


def _count(counts: Counts) -> None:
    """Move the engine's counts to the metrics."""
    metrics.RECORDS.labels("accepted").inc(counts.accepted)
    metrics.RECORDS.labels("duplicate").inc(counts.duplicates)
    metrics.RECORDS.labels("rejected").inc(counts.rejected)
    metrics.LATE_EVENTS.inc(counts.late)
    counts.accepted = counts.duplicates = counts.rejected = counts.late = 0
