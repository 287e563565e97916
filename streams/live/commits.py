"""The commit sequence: messages at once, rows every few seconds, state once its rows are safe."""

import time
from collections.abc import Callable
from itertools import chain

from aiokafka import TopicPartition
from msgspec.structs import replace
from xxhash import xxh3_128_hexdigest

from schemas import metrics
from schemas.settings import Analysis
from schemas.settings.kafka import KafkaSettings
from schemas.tables.deliveries import WithheldAlert
from sinks.blocks import Blocks, Rows
from streams.live.checkpoint import Checkpoint
from streams.live.failures import Failure, RecordFailed, RowsFailed
from streams.live.outbox import Outbox
from streams.live.producer import Messages, Transactions
from streams.live.records import ERASURES, FAILURES, noting, settings_record
from streams.live.recovery import Memory
from streams.live.row_buffer import RowBuffer
from streams.live.switch import Switch

FLUSH_ROWS = 100_000
LEAST_SLICE_SECONDS = 0.005
SLICE_SECONDS_A_RECORD = 20e-6


class Commits:
    """After an exception from any method, the memory is ahead of Kafka and must be dropped."""

    def __init__(
        self,
        memory: Memory,
        transactions: Transactions,
        rows: RowBuffer,
        switch: Switch,
        kafka: KafkaSettings,
    ) -> None:
        self._memory, self._transactions = memory, transactions
        self._rows, self._switch, self._kafka = rows, switch, kafka
        intake = memory.intake
        self._events = TopicPartition(intake.topics.events, intake.partition)
        self._state = TopicPartition(intake.topics.state, intake.partition)
        self._waiting: Checkpoint | None = None
        self._gathered = Blocks()
        self._taken = memory.position
        self._flushed = self._saved = time.monotonic()

    def gather(self, until: int) -> None:
        """Encode the finished rows of the records below this offset, while they are at hand."""
        self._encode(self._memory.intake.engine.take_finished_rows, until)

    def serialise(self, records: int) -> bool:
        """Give a checkpoint its share of time after so many records. True if it needs more."""
        if self._waiting is None:
            return False
        self._waiting.serialise(max(LEAST_SLICE_SECONDS, records * SLICE_SECONDS_A_RECORD))
        return not self._waiting.whole

    async def advance(self, appended: int | None = None, save: bool = False) -> None:
        """Call between batches. `appended` is when they began; `save` forces a checkpoint."""
        memory, rows, kafka = self._memory, self._rows, self._kafka
        engine = memory.intake.engine

        # 1. Messages commit with the mark that says so, and with a checkpoint if one is ready.
        await (outbox := Outbox()).fill(memory.intake, self._switch)
        waiting = self._waiting
        ready = waiting if waiting and waiting.whole and waiting.rows <= rows.stored else None
        if outbox.messages or outbox.withheld or ready:
            memory.mark = replace(memory.mark, sent=max(memory.mark.sent, memory.position))
            withheld = memory.withheld.add(outbox.withheld, memory.position)
            await self._commit(outbox.messages, withheld, ready)
        if ready:
            self._waiting = None
        outbox.count(time.time() - appended / 1000 if appended else 0)

        # 2. Rows go to ClickHouse, off the event loop. This waits only if the buffer is full.
        now = time.monotonic()
        save = save or now - self._saved >= kafka.checkpoint_seconds
        save = save and not self._waiting and memory.position > memory.mark.saved
        large = self._gathered.count >= min(FLUSH_ROWS, rows.capacity)
        if save or large or now - self._flushed >= kafka.flush_seconds:
            self._flushed = now
            self._encode(engine.take_rows, memory.position)
            taken, self._gathered, self._taken = self._gathered, Blocks(), memory.position
            taken.add({WithheldAlert: [*memory.withheld.take_rows()]})
            if notes := noting(ERASURES, taken.erasures, memory.mark.incarnation):
                await self._commit({self._events: notes}, {}, None)  # See late_rows.py.
            stored = await rows.put(taken)

            # 3. The state is taken at the same record as those rows, and waits for them.
            if save:
                self._saved = now
                removals = memory.withheld.take_removals()
                removals |= memory.intake.failures.take_removals(memory.position)
                changes = chain(engine.stream_changes(), removals.items())
                self._waiting = Checkpoint(memory.position, changes, stored)

    async def finish(self) -> None:
        """Go on until all that was processed is saved."""
        while self._memory.position > self._memory.mark.saved:
            if self._waiting:
                self._waiting.serialise()
                await self._rows.wait(self._waiting.rows)
            await self.advance(save=True)

    async def announce(self, analysis: Analysis) -> None:
        """Append these settings, unless they are the last that were appended.

        A fresh engine is saved in the same transaction. So the first `settings` record of a
        partition always holds the settings that it began with.
        """
        memory = self._memory
        record = settings_record(analysis, memory.mark.incarnation)
        if (digest := xxh3_128_hexdigest(record.value or b"")) != memory.mark.settings:
            memory.mark = replace(memory.mark, settings=digest)
            checkpoint = Checkpoint(memory.position, memory.intake.engine.stream_changes(), 0)
            checkpoint.serialise()
            await self._commit({self._events: [record]}, {}, checkpoint)

    async def keep_waiting_checkpoint(self) -> None:
        """After the engine has raised: what was taken from it before is sound."""
        if waiting := self._waiting:
            waiting.serialise()
            await self._rows.wait(waiting.rows)
            await self._commit({}, {}, waiting)

    async def note(self, failed: RecordFailed, failures: list[Failure]) -> None:
        """The last commit of a memory whose engine has raised."""
        intake, outbox = self._memory.intake, Outbox()
        outbox.messages[self._events] = noting(FAILURES, failures, intake.topics.incarnation)
        if failed.failure.offset < self._memory.mark.sent and not failed.failure.timer:
            outbox.add_letter(intake, failed.letter)  # The next pass will send nothing for it.
        await self._commit(outbox.messages, intake.failures.add(failures), None)

    def _encode(self, take: Callable[[], Rows], until: int) -> None:
        try:
            self._gathered.add(take())
        except Exception as error:
            raise RowsFailed(range(self._taken, until)) from error

    async def _commit(
        self, messages: Messages, changes: dict[str, bytes | None], checkpoint: Checkpoint | None
    ) -> None:
        memory = self._memory
        mark, state = memory.mark, list(memory.pieces.cut(changes))
        offsets = {}
        if checkpoint:
            mark = replace(mark, saved=checkpoint.offset, sent=max(mark.sent, checkpoint.offset))
            state += memory.pieces.cut(checkpoint.changes)
            # The group's offset is only for lag monitors.
            offsets = {self._events: checkpoint.offset}
        mark = mark.sealed(memory.pieces)
        everything = {**messages, self._state: [*state, mark.message()]}
        ends = await self._transactions.commit(everything, offsets)
        memory.mark, memory.state_end = mark, ends[self._state]
        if checkpoint:
            metrics.CHECKPOINTS.inc()
            metrics.CHECKPOINT_BYTES.inc(sum(len(piece.value or b"") for piece in state))
