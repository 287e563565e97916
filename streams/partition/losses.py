"""Refusing to go on from a checkpoint or a topic that has lost something."""

import logging

from aiokafka import TopicPartition

from schemas.errors import PlaypulseError
from streams.kafka.topics import Topics
from streams.partition.intake import Intake
from streams.partition.saved_state import Newer, Unusable
from streams.partition.task import Task

log = logging.getLogger(__name__)


def check(intake: Intake, held: list[range], accept: bool) -> None:
    """`held` is what each input holds now. An accepted loss moves the intake past it."""
    intake.accept_loss = accept
    for n, (tp, span) in enumerate(zip(intake.task.inputs, held, strict=True)):
        if (offset := intake.offsets[n]) > span.stop:
            raise recreated(intake.topics, intake.task)
        if offset < span.start:
            loss = refuse_loss(tp, offset, span, accept)
            log.warning("%s: going on without them", loss)
            intake.offsets[n] = span.start


def refuse_loss(tp: TopicPartition, offset: int, held: range, accept: bool) -> str:
    """For an offset that Kafka no longer holds. If that is accepted, returns what was lost."""
    loss = (
        f"Kafka deleted offsets {offset} to {held.start - 1} of {tp.topic}, "
        f"partition {tp.partition}, before they were processed and saved"
    )
    if not accept:
        raise PlaypulseError(
            f"{loss}. To go on without them, run `playpulse worker --accept-loss`; "
            "and raise the topic's retention.ms"
        )
    return loss


def recreated(topics: Topics, task: Task) -> PlaypulseError:
    return PlaypulseError(
        f"{task.inputs[0].topic} is not the topic that {task.state.topic} was saved from: "
        f"it was deleted and made again, or cut short. {topics.start_afresh}"
    )


def unusable(topics: Topics, task: Task, why: Unusable) -> PlaypulseError:
    where = f"the checkpoint in {task.state.topic}, partition {task.state.partition},"
    afresh = f"{topics.start_afresh}. That empties the store: docs/running/operations.md says how "
    afresh += "to keep its history"
    if isinstance(why, Newer):
        return PlaypulseError(
            f"{where} is from another release ({why}): upgrade this worker to the release "
            f"that saved it. {afresh}"
        )
    if topics.facts[task.state.topic].copies > 1:
        afresh = (
            "If a broker was ever down for over a day, only its copy may be wrong: first try "
            "what docs/running/guarantees.md says under 'A broker that was down for long'. "
            f"{afresh}"
        )
    return PlaypulseError(f"{where} cannot be used: {why}. {afresh}")
