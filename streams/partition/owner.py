"""The host of either stage: one asyncio task that fences, loads, processes and commits."""

import asyncio
import gc
import logging
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from processors.runtime.stage import FRESH_FOR, Stage
from schemas import metrics
from schemas.settings.kafka import KafkaSettings
from streams.kafka.cluster import HEARTBEAT_SECONDS
from streams.kafka.inbox import Batch
from streams.kafka.producer import KAFKA_FAULTS, Transactions
from streams.kafka.switch import Switch
from streams.partition import gauges
from streams.partition.commits import Commits
from streams.partition.failures import Failure, RecordFailed, RowsFailed
from streams.partition.inputs import Inputs, MergedInputs
from streams.partition.intake import Intake
from streams.partition.late_rows import LateRows
from streams.partition.play_intake import PlayIntake
from streams.partition.poison import scan_ahead, search
from streams.partition.recovery import Recovery
from streams.partition.row_buffer import RowBuffer
from streams.partition.schedule import Workload
from streams.partition.state import PartitionState
from streams.partition.stored_ids import NotLoaded
from streams.partition.task import Task

log = logging.getLogger(__name__)

RELEASE_SECONDS = 12
IDLE_SECONDS = 0.1
BREATH_SECONDS = 0.002
FLOOD, FLOOD_SECONDS = 3, 600
"""This many failures on one line in this time, and more are looked for before each reload."""


@dataclass(frozen=True)
class Shared:
    """What all the owners in a worker use."""

    recovery: Recovery
    rows: RowBuffer
    late_rows: LateRows
    switch: Switch
    kafka: KafkaSettings
    workload: Workload = field(default_factory=Workload)


class Owner:
    """Holds a task from its assignment to its revocation, through faults and failures."""

    def __init__(self, task: Task, kept: PartitionState | None, shared: Shared) -> None:
        self.task = task
        self.inputs = MergedInputs(task) if task.is_people else Inputs(task)
        self.progressed = time.monotonic()
        self._shared, self._recovery, self._log = shared, shared.recovery, shared.recovery.log
        self._failed: deque[tuple[float, str]] = deque(maxlen=100)
        self._released = False
        self._furthest = -1
        self._kept = kept
        self._intake: Intake | None = None
        self.work = asyncio.create_task(self._own(), name=task.name)

    @property
    def running(self) -> bool:
        return self.inputs.is_open

    @property
    def stage(self) -> Stage | None:
        """Only to be read."""
        return self._intake.stage if self._intake and self.running else None

    async def release(self) -> PartitionState | None:
        """Checkpoint and stop. The state is returned only if it equals the checkpoint."""
        self._released = True
        if self.running:
            self.inputs.close()
            await asyncio.wait([self.work], timeout=RELEASE_SECONDS)
            if not self.work.done():
                log.warning("Leaving %s at its last checkpoint", self.task.name)
        self.work.cancel()
        await asyncio.wait([self.work])
        gauges.remove(self.task)
        return None if not self.work.cancelled() and self.work.exception() else self._kept

    async def _own(self) -> None:
        while not self._released:
            transactions = self._log.transactions(self.task.label)
            try:
                await transactions.fence()
                while not await self._hold(transactions) and not self._released:
                    gc.collect()  # Or the spoilt stage would stand beside the next.
            except KAFKA_FAULTS as fault:
                self._kept = None
                metrics.KAFKA_FAILURES.inc()
                log.warning("Dropping the loaded state of %s after %r", self.task.name, fault)
            finally:
                self.inputs.close()
                await transactions.close()
            if self._kept is None and not self._released:
                # Long enough to hear of a revocation, so as not to fence the rightful owner.
                await asyncio.sleep(2 * HEARTBEAT_SECONDS)

    async def _hold(self, transactions: Transactions) -> bool:
        """Load and run. False if the stage raised: the next pass then leaves out the cause."""
        shared = self._shared
        state = await self._recovery.recover(self.task, transactions, self._kept, self._loading)
        self._kept = None  # Until it equals the checkpoint again.
        commits = Commits(
            state, transactions, shared.rows, shared.switch, shared.kafka, shared.workload
        )
        await commits.begin(self._recovery.analysis)
        try:
            self._intake = state.intake
            await self._run(state, commits)
        except (RecordFailed, RowsFailed) as error:
            self.inputs.close()
            self._furthest = -1
            log.error("The engine raised in %s", self.task.name, exc_info=error.__cause__)
            await commits.keep_waiting_checkpoint()
            await commits.note(*await self._find_failures(error, state.intake, transactions))
            return False
        finally:
            self._intake = None
            if state.intake.position > state.marker.saved:
                shared.late_rows.expect(self.task.notes, state.saved_offsets[0])
        self._kept = state
        return True

    async def _find_failures(
        self, error: RecordFailed | RowsFailed, spoilt: Intake, transactions: Transactions
    ) -> tuple[RecordFailed, list[Failure]]:
        if isinstance(error, RowsFailed):
            loaded = await self._recovery.recover(self.task, transactions, None, self._loading)
            error = await search(self._log, loaded.intake, error, self._loading)
            failures = [error.failure]
        elif self._is_flood(error.failure):
            failures = await scan_ahead(self._log, spoilt, error.failure, self._loading)
        else:
            failures = [error.failure]
        metrics.ENGINE_FAILURES.inc(len(failures))
        what = f"{len(failures)} records or timers, from offset {failures[0].offset}"
        log.warning("Loading the checkpoint of %s, to leave out %s", self.task.name, what)
        return error, failures

    def _is_flood(self, failure: Failure) -> bool:
        now = time.monotonic()
        self._failed.append((now, failure.reason))
        recent = [reason for at, reason in self._failed if now - at < FLOOD_SECONDS]
        return recent.count(failure.reason) >= FLOOD

    async def _run(self, state: PartitionState, commits: Commits) -> None:
        intake, inputs = state.intake, self.inputs
        inputs.open(intake)
        if isinstance(intake, PlayIntake):
            intake.stage.consult(intake.stored_ids.holds)
        sent, past_failures = state.marker.sent, intake.failures.end
        while not self._released:
            batches = await inputs.take(BREATH_SECONDS if commits.busy else IDLE_SECONDS)
            for batch in batches:
                for part in batch.cut((sent, past_failures)):
                    await self._process(intake, commits, part)
                    if part.next <= sent:
                        intake.drop_messages()
                    if part.next == past_failures:
                        # Or a further failure in this batch would undo the work once more.
                        await commits.advance(force=True)
                # The last batch's messages go first.
                if batch is not batches[-1]:
                    commits.serialise(len(batch.records))
            await commits.advance()
            commits.serialise(len(batches[-1].records) if batches else 0)
            # A restart would not help the people stage to summaries that are not written yet.
            if intake.position > self._furthest or inputs.waits_for_others:
                self._furthest = max(self._furthest, intake.position)
                self.progressed = time.monotonic()
            if inputs.lost:
                break  # The next recovery says what became of the records.
        await commits.finish()

    async def _process(self, intake: Intake, commits: Commits, batch: Batch) -> None:
        for first in range(0, len(batch.records), FRESH_FOR):
            records = batch.records[first : first + FRESH_FOR]
            with self._shared.workload.measuring():
                await _feed(intake, commits, records)
                intake.reach(records[-1].offset + 1)
                commits.gather()
        intake.reach(batch.next)
        gauges.count(intake, batch)

    def _loading(self) -> None:
        # Loading again after each fault is no progress.
        if self._furthest < 0:
            self.progressed = time.monotonic()


async def _feed(intake: Intake, commits: Commits, records: Sequence[Any]) -> None:
    while True:
        try:
            intake.feed(records)
            return
        except NotLoaded as wanted:
            await commits.load_stored_ids(wanted)
            records = [each for each in records if each.offset >= intake.halted_at[0]]
