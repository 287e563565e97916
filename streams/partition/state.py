"""All that an owner holds of its task, and the transaction that moves it on."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from schemas import metrics
from streams.kafka.producer import Messages, Outgoing, Transactions
from streams.partition.checkpoint import Checkpoint
from streams.partition.intake import Intake
from streams.partition.pieces import Pieces
from streams.partition.saved_state import CommitMarker
from streams.partition.withheld import Withheld


@dataclass
class PartitionState:
    intake: Intake
    pieces: Pieces
    withheld: Withheld
    marker: CommitMarker
    """The last one committed. Its seal is 0 if there was none."""
    state_end: int
    """The offset in the state topic after the last record that was read or written."""
    saved_offsets: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self.saved_offsets = self.intake.offsets[:]

    async def commit(
        self,
        transactions: Transactions,
        messages: Messages,
        changes: Mapping[str, bytes | None],
        checkpoint: Checkpoint | None = None,
    ) -> None:
        """After an exception this object is ahead of Kafka, and must be dropped."""
        task, marker, saved = self.intake.task, self.marker, self.saved_offsets
        records: list[Outgoing] = list(self.pieces.cut(changes))
        if checkpoint:
            saved = checkpoint.offsets
            marker = replace(marker, saved=sum(saved), sent=max(marker.sent, sum(saved)))
            records += checkpoint.records
            self.pieces.catch_up()
        marker = marker.sealed(self.pieces)
        # The group's offsets are only for lag monitors.
        offsets = dict(zip(task.inputs, saved, strict=True)) if checkpoint else {}
        everything = {**messages, task.state: [*records, marker.message()]}
        ends = await transactions.commit(everything, offsets)
        self.marker, self.state_end, self.saved_offsets = marker, ends[task.state], saved
        if checkpoint:
            metrics.CHECKPOINTS.inc()
            metrics.CHECKPOINT_BYTES.inc(checkpoint.size)
