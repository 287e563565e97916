"""A partition's owner: one task that fences, loads, processes and commits."""

import asyncio
import gc
import logging
import time
from collections import deque

from processors.engine import FRESH_FOR
from processors.output import Counts
from schemas import metrics
from schemas.settings.kafka import KafkaSettings
from streams.live.commits import Commits
from streams.live.culprits import scout, search
from streams.live.failures import Failure, RecordFailed, RowsFailed
from streams.live.inbox import Batch, Inbox
from streams.live.late_rows import LateRows
from streams.live.producer import KAFKA_FAULTS, Transactions
from streams.live.recovery import Memory, Recovery
from streams.live.row_buffer import RowBuffer
from streams.live.seams import HEARTBEAT_SECONDS
from streams.live.switch import Switch

log = logging.getLogger(__name__)

RELEASE_SECONDS = 12
IDLE_SECONDS = 0.1
BREATH_SECONDS = 0.002
FLOOD, FLOOD_SECONDS = 3, 600
"""This many failures on one line in this time, and more are looked for before each reload."""


class Owner:
    """Holds a partition from its assignment to its revocation, through faults and failures."""

    def __init__(
        self,
        partition: int,
        kept: Memory | None,
        recovery: Recovery,
        rows: RowBuffer,
        late_rows: LateRows,
        switch: Switch,
        kafka: KafkaSettings,
    ) -> None:
        self.partition = partition
        self.inbox = Inbox()
        self.progressed = time.monotonic()
        self._recovery, self._rows, self._switch, self._kafka = recovery, rows, switch, kafka
        self._late_rows = late_rows
        self._failed: deque[tuple[float, str]] = deque(maxlen=100)
        self._released = False
        self._furthest = -1
        self._kept = kept
        self.task = asyncio.create_task(self._own(), name=f"partition {partition}")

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
        return None if not self.task.cancelled() and self.task.exception() else self._kept

    async def _own(self) -> None:
        while not self._released:
            transactions = Transactions(self._recovery.topics, self.partition)
            try:
                await transactions.fence()
                while not await self._hold(transactions) and not self._released:
                    gc.collect()  # Or the spoilt engine would stand beside the next.
            except KAFKA_FAULTS as fault:
                self._kept = None
                metrics.KAFKA_FAILURES.inc()
                log.warning("Partition %d drops its memory after %r", self.partition, fault)
            finally:
                self.inbox.close()
                await transactions.close()
            if self._kept is None and not self._released:
                # Long enough to hear of a revocation, so as not to fence the rightful owner.
                await asyncio.sleep(2 * HEARTBEAT_SECONDS)

    async def _hold(self, transactions: Transactions) -> bool:
        """Load and run. False if the engine raised: the next pass then leaves out the cause."""
        await self._recovery.catch_up(self.partition, transactions)
        memory = await self._recovery.recover(self.partition, self._kept, self._note_loading)
        self._kept = None  # Until it equals the checkpoint again.
        commits = Commits(memory, transactions, self._rows, self._switch, self._kafka)
        await commits.announce(self._recovery.analysis)
        try:
            await self._run(memory, commits)
        except (RecordFailed, RowsFailed) as error:
            self.inbox.close()
            self._furthest = -1
            log.error("The engine of partition %d raised", self.partition, exc_info=error.__cause__)
            await commits.keep_waiting_checkpoint()
            failed = await self._blame(error) if isinstance(error, RowsFailed) else error
            failures = [failed.failure]
            if failed is error and self._is_flood(failed.failure):
                failures = await scout(memory.intake, failed.failure, self._note_loading)
            await commits.note(failed, failures)
            metrics.ENGINE_FAILURES.inc(len(failures))
            what = f"{len(failures)} records or timers, from offset {failures[0].offset}"
            log.warning("Partition %d loads its checkpoint, to leave out %s", self.partition, what)
            return False
        finally:
            if memory.position > memory.mark.saved:
                self._late_rows.expect(self.partition, memory.mark.saved)
        self._kept = memory
        return True

    async def _blame(self, error: RowsFailed) -> RecordFailed:
        memory = await self._recovery.recover(self.partition, None, self._note_loading)
        try:
            await search(memory.intake, memory.position, error.suspects, self._note_loading)
        except RecordFailed as failed:
            return failed
        raise error

    def _is_flood(self, failure: Failure) -> bool:
        now = time.monotonic()
        self._failed.append((now, failure.reason))
        recent = [reason for at, reason in self._failed if now - at < FLOOD_SECONDS]
        return recent.count(failure.reason) >= FLOOD

    async def _run(self, memory: Memory, commits: Commits) -> None:
        self.inbox.open(memory.position)
        sent, past_failures = memory.mark.sent, memory.intake.failures.end
        serialising = False
        while not self._released:
            batches = await self.inbox.take(BREATH_SECONDS if serialising else IDLE_SECONDS)
            for batch in batches:
                for part in batch.cut((sent, past_failures)):
                    self._process(memory, commits, part)
                    if part.next <= sent:
                        memory.intake.drop_messages()
                    if part.next == past_failures:
                        # Or a further failure in this batch would undo the work once more.
                        await commits.advance(save=True)
                # The last batch's alerts go first.
                if batch is not batches[-1]:
                    commits.serialise(len(batch.records))
            await commits.advance(batches[0].records[0].timestamp if batches else None)
            serialising = commits.serialise(len(batches[-1].records) if batches else 0)
            if memory.position > self._furthest:
                self._furthest, self.progressed = memory.position, time.monotonic()
            if self.inbox.lost:
                break  # The next recovery says what became of the records.
        await commits.finish()

    def _process(self, memory: Memory, commits: Commits, batch: Batch) -> None:
        for first in range(0, len(batch.records), FRESH_FOR):
            records = batch.records[first : first + FRESH_FOR]
            memory.intake.feed(records)
            commits.gather(records[-1].offset + 1)
        memory.position = batch.next
        _count(memory.intake.engine.counts)
        metrics.LAG.labels(self.partition).set(max(batch.end - batch.next, 0))
        if batch.records:
            delay = time.time() - batch.records[-1].timestamp / 1000
            metrics.DELAY.labels(self.partition).set(delay)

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
