"""The commit sequence: messages at once, rows every few seconds, state once its rows are safe."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain

from msgspec.structs import replace

from schemas.settings import Analysis
from schemas.settings.kafka import KafkaSettings
from schemas.tables.deliveries import WithheldAlert
from schemas.tables.rules import RuleVersion
from sinks.blocks import Blocks, Rows
from streams.kafka.producer import Messages, Transactions
from streams.kafka.records import FAILURES, Message, noting
from streams.kafka.switch import Switch
from streams.partition.checkpoint import Checkpoint
from streams.partition.failures import Failure, RecordFailed, RowsFailed
from streams.partition.late_rows import erasure_notes
from streams.partition.opening import announce
from streams.partition.outbox import Outbox
from streams.partition.row_buffer import RowBuffer
from streams.partition.schedule import Schedule, Workload
from streams.partition.state import PartitionState
from streams.partition.stored_ids import NotLoaded

FLUSH_ROWS = 100_000
LEAST_SLICE_SECONDS = 0.005
SLICE_SECONDS_A_RECORD = 20e-6
LEAST_FLUSHED = 1_000
"""A flush takes the open rows of this many players in one turn, and one more for each record."""
LONGEST_FLUSH_SECONDS = 2
"""After this it takes the rest at once, since players may change as fast as they are flushed."""
LINGER_SECONDS = 0.3
"""Between two commits of summaries. The merge would hold them for longer than this anyway."""


class Commits:
    """After an exception from any method, the state is ahead of Kafka and must be dropped."""

    def __init__(
        self,
        state: PartitionState,
        transactions: Transactions,
        rows: RowBuffer,
        switch: Switch,
        kafka: KafkaSettings,
        workload: Workload,
    ) -> None:
        self._state, self._intake, self._transactions = state, state.intake, transactions
        self._rows, self._switch, self._kafka = rows, switch, kafka
        self._waiting: Checkpoint | None = None
        self._gathered = Blocks()
        self._erasure_notes: list[Message] = []
        self._awaited = False
        """Whether an editor is waiting for one of the gathered rows."""
        self._taken = self._advanced = state.intake.position
        self._flushing = False
        self._flushed = self._flush_began = self._sent = now = time.monotonic()
        self._linger = (
            0 if state.intake.task.is_people else min(LINGER_SECONDS, kafka.flush_seconds)
        )
        self._schedule = Schedule(kafka.checkpoint_seconds, workload, now, state.intake.offsets)

    @property
    def busy(self) -> bool:
        """Whether a flush or a checkpoint wants its next turn soon."""
        return self._flushing or (self._waiting is not None and not self._waiting.whole)

    async def begin(self, analysis: Analysis) -> None:
        if settings := announce(self._state, analysis):
            await self._commit(settings)

    def gather(self) -> None:
        """Encode the finished rows, while they are at hand."""
        self._encode(self._intake.stage.take_finished_rows)

    def serialise(self, records: int) -> None:
        """Give a checkpoint its share of time after so many records."""
        if self._waiting is not None:
            seconds = max(LEAST_SLICE_SECONDS, records * SLICE_SECONDS_A_RECORD)
            self._waiting.serialise(self._transactions, seconds)

    async def advance(self, *, force: bool = False) -> None:
        """Call between batches. `force` takes a checkpoint at once, unless one is on its way."""
        state, intake, now = self._state, self._intake, time.monotonic()
        position, waiting = intake.position, self._waiting
        ready = waiting if waiting and waiting.whole and waiting.rows <= self._rows.stored else None
        saved = sum(ready.offsets) if ready else state.marker.saved
        due = force or self._schedule.is_due(now, intake.offsets)
        save = due and waiting is ready and position > saved

        # 1. Messages commit with the marker that says so, and with a checkpoint if one is ready.
        if save or ready or now - self._sent >= self._linger:
            await self._send(ready)

        # 2. Rows go to ClickHouse, off the event loop. This waits only if the buffer is full.
        large = self._gathered.count >= min(FLUSH_ROWS, self._rows.capacity)
        records, self._advanced = position - self._advanced, position
        if not self._flushing:
            late = now - self._flushed >= self._kafka.flush_seconds
            if not (save or large or late or self._awaited):
                return
            self._flush_began = now
        self._encode(partial(self._flush_some, LEAST_FLUSHED + records))
        if self._flushing and not force and now - self._flush_began < LONGEST_FLUSH_SECONDS:
            if large:
                await self._put_gathered()
            return
        self._flushed, self._awaited, self._flushing = now, False, False
        self._encode(intake.stage.take_rows)
        self._taken = position
        self._gathered.add({WithheldAlert: [*state.withheld.take_rows()]})
        stored = await self._put_gathered()

        # 3. The state is taken at the same record as those rows, and waits for them.
        if save:
            self._schedule.restart(now, intake.offsets)
            removals = state.withheld.take_removals() | intake.failures.take_removals(position)
            changes = chain(intake.stream_changes(), removals.items())
            self._waiting = Checkpoint(intake.offsets, changes, stored, state.pieces)

    async def load_stored_ids(self, wanted: NotLoaded) -> None:
        """This may come within a record, so it commits no message and takes no state."""
        self.gather()
        await self._put_gathered()
        await self._rows.read(partial(self._intake.stored_ids.load, wanted=wanted))

    async def finish(self) -> None:
        """Go on until all that was processed is saved."""
        while self._intake.position > self._state.marker.saved:
            if self._waiting:
                self._waiting.serialise(self._transactions)
                await self._rows.wait(self._waiting.rows)
            await self.advance(force=True)

    async def keep_waiting_checkpoint(self) -> None:
        """After the stage has raised: what was taken from it before is sound."""
        if waiting := self._waiting:
            waiting.serialise(self._transactions)
            await self._rows.wait(waiting.rows)
            await self._commit({}, None, waiting)

    async def note(self, failed: RecordFailed, failures: list[Failure]) -> None:
        """The last commit of a state whose stage has raised."""
        intake, outbox = self._intake, Outbox(self._intake.topics)
        outbox.messages[intake.task.notes] = noting(FAILURES, failures, intake.topics.incarnation)
        if failed.failure.offset < self._state.marker.sent and not failed.failure.timer:
            # The next pass will send nothing for it.
            outbox.add_letters(intake.task.state.partition, [failed.letter])
        await self._commit(outbox.messages, intake.failures.add(failures))

    async def _send(self, ready: Checkpoint | None) -> None:
        state, position = self._state, self._intake.position
        await self._intake.fill(outbox := Outbox(self._intake.topics), self._switch)
        if outbox.messages or outbox.withheld or ready:
            self._sent = time.monotonic()
            state.marker = replace(state.marker, sent=max(state.marker.sent, position))
            withheld = state.withheld.add(outbox.withheld, position)
            await self._commit(outbox.messages, withheld, ready)
        if ready:
            self._waiting = None
        outbox.count()

    def _flush_some(self, most: int) -> Rows:
        self._flushing = not self._intake.stage.flush_some(most)
        return self._intake.stage.take_finished_rows()

    async def _put_gathered(self) -> int:
        taken, self._gathered = self._gathered, Blocks()
        notes, self._erasure_notes = self._erasure_notes, []
        if notes:
            await self._commit({self._intake.task.notes: notes})  # See late_rows.py.
        return await self._rows.put(taken)

    def _encode(self, take: Callable[[], Rows]) -> None:
        try:
            self._gathered.add(rows := take())
        except Exception as error:
            raise RowsFailed(range(self._taken, self._intake.position)) from error
        self._awaited |= RuleVersion in rows
        if notes := erasure_notes(rows, self._intake.topics.incarnation):
            self._erasure_notes += notes
            self._schedule.hurry()  # The erased stay in the state topic until a checkpoint.

    async def _commit(
        self,
        messages: Messages,
        changes: Mapping[str, bytes | None] | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        await self._state.commit(self._transactions, messages, changes or {}, checkpoint)
