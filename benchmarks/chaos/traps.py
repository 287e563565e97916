"""Places in a worker's commit sequence at which the chaos run can kill it or freeze it."""

import os
from collections.abc import Callable, MutableSequence
from contextvars import ContextVar
from functools import wraps

from aiokafka import AIOKafkaProducer

from processors.engine import Engine
from sinks.store import Store
from streams.live.intake import Intake
from streams.live.producer import Transactions
from streams.live.recovery import Recovery

STEPS = (
    "halfway through a batch",
    "with alerts sent but not committed",
    "just after alerts commit",
    "before an insert",
    "halfway through an insert",
    "just after an insert",
    "with state taken but not sent",
    "with a checkpoint sent but not committed",
    "just after a checkpoint commits",
    "while taking over",
)
UNARMED, SPRUNG = -1, -2
POISON = "poison"
"""The engine raises on this task, when it has applied the event."""


def lay(trap: MutableSequence[int]) -> None:
    """In a worker. `trap` is shared with the run: the number of a step, and a signal."""
    committing: ContextVar[list[str]] = ContextVar("committing")
    tables_left: ContextVar[int] = ContextVar("tables before the middle of an insert")

    def reach(step: str) -> None:
        if trap[0] == STEPS.index(step):
            trap[0] = SPRUNG
            os.kill(os.getpid(), trap[1])

    @_around(Intake, "feed")
    def _(feed, intake, records):
        feed(intake, records[: len(records) // 2])
        if len(records) > 1:
            reach("halfway through a batch")
        feed(intake, records[len(records) // 2 :])

    @_around(Transactions, "commit")
    async def _(commit, transactions, outbox, offsets):
        alerts = any(tp.topic.endswith(".alerts") for tp in outbox)
        committing.set(["alerts"] * alerts + ["checkpoint"] * bool(offsets))
        return await commit(transactions, outbox, offsets)

    @_around(AIOKafkaProducer, "commit_transaction")
    async def _(commit, producer):
        held = committing.get([])
        if "alerts" in held:
            reach("with alerts sent but not committed")
        if "checkpoint" in held:
            reach("with a checkpoint sent but not committed")
        await commit(producer)
        if "alerts" in held:
            reach("just after alerts commit")
        if "checkpoint" in held:
            reach("just after a checkpoint commits")

    @_around(Store, "insert_all")
    def _(insert_all, store, gathered):
        reach("before an insert")
        tables_left.set(len({kind for blocks in gathered for kind in blocks.by_kind}) // 2)
        insert_all(store, gathered)
        reach("just after an insert")

    @_around(Store, "insert_block")
    def _(insert_block, store, table, block):
        insert_block(store, table, block)
        tables_left.set(tables_left.get(0) - 1)
        if tables_left.get() == 0:
            reach("halfway through an insert")

    @_around(Engine, "stream_changes")
    def _(stream_changes, engine):
        changes = stream_changes(engine)
        reach("with state taken but not sent")
        return changes

    @_around(Recovery, "recover")
    async def _(recover, *arguments):
        memory = await recover(*arguments)
        reach("while taking over")
        return memory

    @_around(Engine, "process")
    def _(process, engine, event, received):
        process(engine, event, received)
        if event.task == POISON:
            raise ZeroDivisionError


def _around(owner: type, name: str) -> Callable[[Callable], None]:
    def replace(wrapper: Callable) -> None:
        original = getattr(owner, name)
        setattr(owner, name, wraps(original)(lambda *given: wrapper(original, *given)))

    return replace
