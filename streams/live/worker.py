"""A worker: a Faust agent that fills inboxes, and an owner for each partition that it is given."""

import asyncio
import logging
import signal
import time
from collections.abc import AsyncIterable
from typing import Any

from aiokafka.errors import KafkaError
from faust.types import TP

from schemas import metrics
from schemas.errors import PlaypulseError
from schemas.settings import Settings
from sinks.store import Store
from sinks.webhooks.target import Target
from streams.delivery.agent import DeliveryAgent
from streams.live.aside import Aside
from streams.live.health import exit_after, watching
from streams.live.inbox import Batch, Inbox
from streams.live.late_rows import LateRows
from streams.live.owner import Owner
from streams.live.producer import ignore_kafka_faults
from streams.live.recovery import Memory, Recovery
from streams.live.row_buffer import RowBuffer
from streams.live.seams import BatchApp
from streams.live.switch import Switch
from streams.live.ticks import append_ticks
from streams.live.topics import Topics

log = logging.getLogger(__name__)

STOP_SECONDS = 20


class Worker:
    def __init__(
        self,
        settings: Settings,
        topics: Topics,
        store: Store,
        targets: list[Target],
        accept_loss: bool,
    ) -> None:
        self._settings, self._topics = settings, topics
        self._recovery = Recovery(topics, settings.analysis(), accept_loss)
        self._rows = RowBuffer(store, settings.kafka.buffer_rows)
        self._late_rows = LateRows(topics, self._rows)
        self._switch = Switch(topics)
        self._delivery = DeliveryAgent(
            targets, topics, self._switch, self._rows, settings.kafka.flush_seconds
        )
        self._owners: list[Owner] = []
        self._inboxes: dict[int, Inbox] = {}
        self._kept: dict[int, Memory] = {}
        self._handover = asyncio.Lock()
        self._stop = asyncio.Event()
        self._failure: BaseException | None = None
        self._looped = time.monotonic()
        self._unassigned_since: float | None = self._looped
        metrics.PARTITIONS.set_function(lambda: len(self._running()))
        metrics.STALLED.set_function(lambda: self._slowest(0)[0])

    async def run(self) -> None:
        """Work until SIGTERM or SIGINT, then checkpoint. A failure is raised after that too."""
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(ignore_kafka_faults)
        for signal_number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(signal_number, self._stop.set)
        app = self._app()
        with watching(self, self._settings.web, self._settings.kafka.stall_seconds):
            ticks = append_ticks(self._topics, self._settings.kafka.tick_seconds, self._running)
            tasks = list(map(asyncio.create_task, (app.start(), ticks, self._late_rows.run())))
            following, delivering = Aside(self._switch.follow), Aside(self._delivery.run)
            for task in (*tasks, following.task, delivering.task):
                task.add_done_callback(self._note_failure)
            while not self._stop.is_set():
                self._looped = time.monotonic()
                if app.crash_reason:
                    self._fail(app.crash_reason)
                if not self._rows.thread.is_alive():
                    self._fail(PlaypulseError("rows can no longer be stored: see the error above"))
                await asyncio.sleep(0.1)
            log.info("Stopping")
            exit_after(STOP_SECONDS, str(self._failure or "Kafka did not answer while stopping"))
            # Faust calls no hook for the partitions that it holds when it stops.
            await asyncio.gather(self._release_all(), delivering.stop())
            await asyncio.gather(app.stop(), following.stop(), self._late_rows.finish())
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if isinstance(self._failure, KafkaError):
            raise PlaypulseError(f"Kafka at {self._settings.broker} failed: {self._failure}")
        if self._failure:
            raise self._failure

    def ready(self) -> bool:
        return self._unassigned_since is None and all(owner.running for owner in self._owners)

    def trouble(self) -> str:
        return self._rows.trouble

    def stall(self) -> tuple[float, str]:
        return self._slowest(self._rows.held_up)

    def _slowest(self, excused_until: float) -> tuple[float, str]:
        since = [(self._looped, "the event loop")] if not self._stop.is_set() else []
        since += [
            (max(owner.progressed, excused_until), f"partition {owner.partition}")
            for owner in self._owners
        ]
        if (unassigned := self._unassigned_since) is not None:
            since.append((unassigned, "joining the group"))
        moment, what = min(since, default=(time.monotonic(), ""))
        return time.monotonic() - moment, what

    def _running(self) -> list[int]:
        return [owner.partition for owner in self._owners if owner.running]

    def _app(self) -> BatchApp:
        app = BatchApp(self._topics.prefix, self._topics.cluster, self._inboxes)

        @app.agent(app.batches(self._topics.events), name="events")
        async def events(batches: AsyncIterable[Batch]) -> None:
            async for batch in batches:
                if inbox := self._inboxes.get(batch.partition):
                    inbox.put(batch)

        @app.on_partitions_revoked.connect
        async def revoked(*args: Any, **options: Any) -> None:
            await self._release_all()

        @app.on_partitions_assigned.connect
        async def assigned(sender: Any, /, *args: set[TP], **options: Any) -> None:
            self._own(sorted(tp.partition for tp in args[0]))

        return app

    def _own(self, partitions: list[int]) -> None:
        """Loading is left to the owners' tasks: in this hook it would stop the heartbeats."""
        topics, kept, self._kept = self._topics, self._kept, {}
        if partitions and partitions[-1] >= topics.partitions:
            self._fail(topics.repartitioned(topics.partitions, partitions[-1] + 1))
        if self._stop.is_set():
            return
        log.info("Assigned partitions %s of %s", partitions, topics.events)
        shared = self._recovery, self._rows, self._late_rows, self._switch, self._settings.kafka
        self._owners = [Owner(partition, kept.get(partition), *shared) for partition in partitions]
        for owner in self._owners:
            self._inboxes[owner.partition] = owner.inbox
            owner.task.add_done_callback(self._note_failure)
        self._unassigned_since = None

    async def _release_all(self) -> None:
        """Each rebalance revokes every partition, so their memories are kept until it ends."""
        async with self._handover:
            self._unassigned_since = self._unassigned_since or time.monotonic()
            owners, self._owners = self._owners, []
            self._inboxes.clear()
            memories = await asyncio.gather(*(owner.release() for owner in owners))
            self._kept |= {o.partition: m for o, m in zip(owners, memories, strict=True) if m}

    def _note_failure(self, task: asyncio.Task[Any]) -> None:
        if not task.cancelled() and (failure := task.exception()):
            self._fail(failure)

    def _fail(self, failure: BaseException) -> None:
        self._failure = self._failure or failure
        self._stop.set()
