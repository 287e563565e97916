"""Sends one server's events to several deployments, each event when its own time has come."""

import asyncio
import threading
from collections.abc import Iterable

from benchmarks.visits import SERVER, Timed
from schemas.wall_clock import now_millis
from scripts.deployment import Deployment
from streams.event_queue import publish
from streams.kafka.producer import new_producer
from streams.kafka.records import Message, partition_of
from streams.send import ROUND_RECORDS

LINGER_SECONDS = 0.005
"""The default of Kafka's own producer. The smaller the batches, the more often a worker wakes."""


class Sender:
    def __init__(self, deployments: list[Deployment], events: Iterable[Timed]) -> None:
        self._topics, self._events = [each.topics() for each in deployments], events
        self._stopped = False
        self.sent = 0
        self.in_real_time = threading.Event()
        """Set once all that was overdue has been sent."""

    def stop(self) -> None:
        self._stopped = True

    async def run(self) -> None:
        async with new_producer(self._topics[0]) as producer:

            async def send(due: list[Message]) -> None:
                for topics in self._topics:
                    home = partition_of(SERVER, topics.partitions)
                    await publish(producer, topics.events, {home: due})
                self.sent += len(due)
                due.clear()

            due, now = [], now_millis()
            for ts, line in self._events:
                if len(due) == ROUND_RECORDS:
                    await send(due)
                while ts > now:
                    await send(due)
                    self.in_real_time.set()
                    await asyncio.sleep(LINGER_SECONDS)
                    now = now_millis()
                if self._stopped:
                    return
                due.append(Message(SERVER.encode(), line))
