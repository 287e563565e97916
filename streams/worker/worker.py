"""A worker: Faust agents that fill inboxes, and an owner for each task that it is given."""

import asyncio
import logging
import signal
import time
from collections.abc import AsyncIterable
from typing import Any

from aiokafka import TopicPartition
from aiokafka.errors import InconsistentGroupProtocolError, KafkaError
from faust.types import TP

from processors.people.stage import PeopleStage
from schemas import metrics
from schemas.errors import PlaypulseError
from schemas.settings import Settings
from sinks.store import Store
from sinks.webhooks.target import Target
from streams.delivery.agent import DeliveryAgent
from streams.forced_exit import STOP_SECONDS
from streams.kafka.faust_patches import BatchApp, Fetched
from streams.kafka.inbox import Inbox
from streams.kafka.log import KafkaLog
from streams.kafka.producer import ignore_kafka_faults
from streams.kafka.switch import Switch
from streams.kafka.topics import Topics
from streams.partition.late_rows import LateRows
from streams.partition.owner import Owner, Shared
from streams.partition.recovery import Recovery
from streams.partition.row_buffer import RowBuffer
from streams.partition.state import PartitionState
from streams.partition.task import Task
from streams.upgrade.live import Upgrader
from streams.worker.background_loop import BackgroundLoop
from streams.worker.health import Announce, give_up, watching
from streams.worker.ticks import append_ticks
from streams.worker.trainer import keep_trained

log = logging.getLogger(__name__)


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
        kafka_log = KafkaLog(topics)
        self._rows = RowBuffer(store, settings.kafka.buffer_rows)
        self._late_rows = LateRows(kafka_log, self._rows)
        self._switch = Switch(topics)
        convert = Upgrader(topics, settings).convert
        recovery = Recovery(kafka_log, settings.analysis(), accept_loss, convert)
        self._shared = Shared(recovery, self._rows, self._late_rows, self._switch, settings.kafka)
        self._delivery = DeliveryAgent(
            targets, topics, self._switch, self._rows, settings.kafka.flush_seconds
        )
        self._owners: list[Owner] = []
        self._inboxes: dict[TopicPartition, Inbox] = {}
        self._kept: dict[Task, PartitionState] = {}
        self._handover = asyncio.Lock()
        self._stop = asyncio.Event()
        self._failure: BaseException | None = None
        self._looped = time.monotonic()
        self._unassigned_since: float | None = self._looped
        metrics.PARTITIONS.set_function(lambda: len(self._running()))
        metrics.PEOPLE_STAGE.set_function(
            lambda: any(owner.task.is_people and owner.running for owner in self._owners)
        )
        metrics.STALLED.set_function(lambda: self._slowest(0)[0])

    async def run(self, listening: Announce) -> None:
        """Work until SIGTERM or SIGINT, then checkpoint. A failure is raised after that too."""
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(ignore_kafka_faults)
        for signal_number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(signal_number, self._stop.set)
        app = self._app()
        with watching(self, self._settings.web, self._settings.kafka.stall_seconds, listening):
            seconds = self._settings.kafka.tick_seconds
            ticks = append_ticks(self._topics, seconds, self._running, self._wants_ticks)
            training = keep_trained(self._topics, self._settings, self._people)
            chores = app.start(), ticks, self._late_rows.run(), training
            tasks = list(map(asyncio.create_task, chores))
            following, delivering = (
                BackgroundLoop(self._switch.follow),
                BackgroundLoop(self._delivery.run),
            )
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
            give_up(str(self._failure or "Kafka did not answer while stopping"), STOP_SECONDS)
            # Faust calls no hook for the partitions that it holds when it stops.
            await asyncio.gather(self._release_all(), delivering.stop())
            await asyncio.gather(app.stop(), following.stop(), self._late_rows.finish())
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if isinstance(self._failure, InconsistentGroupProtocolError):
            raise PlaypulseError(
                f"the group {self._topics.prefix} has workers of an earlier release, or other "
                "consumers: stop all of those first"
            )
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
        since += [(max(owner.progressed, excused_until), owner.task.name) for owner in self._owners]
        if (unassigned := self._unassigned_since) is not None:
            since.append((unassigned, "joining the group"))
        moment, what = min(since, default=(time.monotonic(), ""))
        return time.monotonic() - moment, what

    def _running(self) -> list[int]:
        tasks = (owner.task for owner in self._owners if owner.running)
        return [task.state.partition for task in tasks if not task.is_people]

    def _people(self) -> PeopleStage | None:
        stages = (owner.stage for owner in self._owners)
        return next((stage for stage in stages if isinstance(stage, PeopleStage)), None)

    def _wants_ticks(self) -> bool:
        return any(owner.inputs.wants_ticks for owner in self._owners)

    def _app(self) -> BatchApp:
        app = BatchApp(self._topics, self._inboxes)

        async def fill_inboxes(stream: AsyncIterable[Fetched]) -> None:
            async for tp, answers, batch in stream:
                if inbox := self._inboxes.get(tp):
                    inbox.put(answers, batch)

        app.agent(app.batches(self._topics.events), name="play")(fill_inboxes)
        app.agent(app.batches(self._topics.summaries), name="people")(fill_inboxes)

        @app.on_partitions_revoked.connect
        async def revoked(*args: Any, **options: Any) -> None:
            await self._release_all()

        @app.on_partitions_assigned.connect
        async def assigned(sender: Any, /, *args: set[TP], **options: Any) -> None:
            self._own(args[0])

        return app

    def _own(self, assigned: set[TP]) -> None:
        """Loading is left to the owners' tasks: in this hook it would stop the heartbeats."""
        topics, kept, self._kept = self._topics, self._kept, {}
        partitions = sorted(tp.partition for tp in assigned if tp.topic == topics.events)
        if partitions and partitions[-1] >= topics.partitions:
            self._fail(topics.repartitioned(topics.partitions, partitions[-1] + 1))
        if self._stop.is_set():
            return
        log.info("Assigned partitions %s of %s", partitions, topics.events)
        tasks = [Task.play(topics, partition) for partition in partitions]
        if any(tp.topic == topics.summaries for tp in assigned):
            log.info("Assigned the people stage")
            tasks.append(Task.people(topics))
        self._owners = [Owner(task, kept.get(task), self._shared) for task in tasks]
        for owner in self._owners:
            self._inboxes |= owner.inputs.inboxes
            owner.work.add_done_callback(self._note_failure)
        self._unassigned_since = None

    async def _release_all(self) -> None:
        """Each rebalance revokes every partition, so their states are kept until it ends."""
        async with self._handover:
            self._unassigned_since = self._unassigned_since or time.monotonic()
            owners, self._owners = self._owners, []
            self._inboxes.clear()
            states = await asyncio.gather(*(owner.release() for owner in owners))
            self._kept |= {state.intake.task: state for state in states if state}

    def _note_failure(self, task: asyncio.Task[Any]) -> None:
        if not task.cancelled() and (failure := task.exception()):
            self._fail(failure)

    def _fail(self, failure: BaseException) -> None:
        self._failure = self._failure or failure
        self._stop.set()
