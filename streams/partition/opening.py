"""The first transaction of a task: its first checkpoint and, from the play stage, its opening.

An opening has the append time 0, so the merge gives the people stage every partition's before
anything else. Partition 0's begins with the settings.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from itertools import chain

import msgspec
from xxhash import xxh3_128_hexdigest

from processors.play.stage import PlayStage
from schemas.settings import Analysis
from schemas.summaries import Envelope
from schemas.tables.summaries import Summary
from streams.kafka.producer import Messages, Transactions
from streams.kafka.reader import Reader
from streams.kafka.records import settings_record
from streams.partition.checkpoint import Checkpoint
from streams.partition.outbox import Outbox
from streams.partition.play_intake import PlayIntake
from streams.partition.saved_state import CommitMarker
from streams.partition.state import PartitionState

Converted = tuple[dict[str, bytes], list[Summary]]
"""A partition's records in today's format, and what it hands over to the people stage."""
Convert = Callable[[int, dict[str, bytes], CommitMarker], Awaitable[Converted | None]]
"""Is given a partition and its checkpoint. It returns None unless that is an earlier release's."""


def announce(state: PartitionState, analysis: Analysis) -> Messages:
    """The record of these settings, to be committed, unless they are the last that were appended.

    The people stage gets its settings through partition 0.
    """
    task = state.intake.task
    record = settings_record(analysis, task.incarnation)
    digest = xxh3_128_hexdigest(record.value or b"")
    if task.is_people or digest == state.marker.settings:
        return {}
    state.marker = msgspec.structs.replace(state.marker, settings=digest)
    return {task.inputs[0]: [record]}


async def open_task(
    state: PartitionState,
    transactions: Transactions,
    changes: Iterable[tuple[str, bytes | None]],
    envelopes: Sequence[Envelope] = (),
) -> None:
    """`changes` go before the stage's own, and `envelopes` after the opening."""
    intake, outbox = state.intake, Outbox(state.intake.topics)
    if isinstance(intake, PlayIntake):
        outbox.add_summaries(intake.partition, [_opening(intake), *envelopes])
    records = dict(chain(changes, intake.stream_changes()))
    checkpoint = Checkpoint(intake.offsets, iter(records.items()), 0, state.pieces)
    checkpoint.serialise(transactions)
    # So the first `settings` record of a partition always holds the settings that it began with.
    settings = announce(state, intake.stage.settings)
    await state.commit(transactions, {**outbox.messages, **settings}, {}, checkpoint)


async def unsent_summaries(
    reader: Reader, converted: PlayIntake, records: dict[str, bytes], sent: int
) -> list[Envelope]:
    """Of the events past the checkpoint whose other messages an earlier release has sent."""
    intake = PlayIntake(
        PlayStage.restore(records),
        converted.topics,
        converted.partition,
        converted.failures,
        converted.position,
    )
    async for batch in intake.read(reader, sent):
        intake.feed(batch)
        intake.stage.take_finished_rows()
    return [each for each in intake.stage.take_messages() if isinstance(each, Envelope)]


def _opening(intake: PlayIntake) -> Envelope:
    if intake.partition:
        return Envelope(Summary("mark", "", 0, 0, 0))
    settings = msgspec.json.encode(intake.stage.settings).decode()
    return Envelope(Summary("settings", "", 0, 0, 0, settings))
