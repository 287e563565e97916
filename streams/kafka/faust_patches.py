"""All that leans on the internals of Faust and of its consumer. Both are pinned for its sake.

Faust keeps the agent, the assignment and the life cycle. Its path for one record at a time, its
offsets and its tables are left out: docs/running/live.md says why.
"""

import asyncio
import itertools
from collections.abc import Mapping
from typing import Any, NamedTuple

import faust
import mode
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition, errors
from aiokafka.consumer.fetcher import FetchResult
from faust.app.base import BootStrategy
from faust.transport.drivers import aiokafka as driver

from streams.kafka.assignor import Assignor
from streams.kafka.cluster import HEARTBEAT_SECONDS, SESSION_SECONDS, Cluster
from streams.kafka.inbox import Batch, Inbox, Seek
from streams.kafka.topics import Topics

BATCH_RECORDS = 5_000
POLL_SECONDS = 0.1
LEAST_FETCH_BYTES = 256 * 1024

# Each record would pass through three Python calls and be copied into a ConsumerRecord, which costs
# more than parsing its event. A consumer with this as its deserializer gets them as they are.
_AS_FETCHED = object()
_getall = FetchResult.getall


def _getall_as_fetched(self: FetchResult, max_records: int | None = None) -> list[Any]:
    source = self._partition_records
    if source is None or source._value_deserializer is not _AS_FETCHED:
        return list(_getall(self, max_records))
    if not self.check_assignment(self._topic_partition):
        return []
    source._consumer_record = {}.get  # Called with a partition and a record, it gives the record.
    records = list(itertools.islice(source._records_iterator, max_records))
    self._update_position()
    if max_records is None or len(records) < max_records:
        self._partition_records = None
    return records


FetchResult.getall = _getall_as_fetched


class Fetched(NamedTuple):
    tp: TopicPartition
    answers: Seek
    batch: Batch


class _WithoutProducer(BootStrategy):
    enable_kafka_producer = False


class BatchApp(faust.App):
    """An app whose messages are whole batches, read from where each partition's inbox asks."""

    BootStrategy = _WithoutProducer

    def __init__(self, topics: Topics, inboxes: Mapping[TopicPartition, Inbox]) -> None:
        self.inboxes, cluster = inboxes, topics.cluster
        self.stage_assignor = Assignor(topics.events, topics.summaries)
        super().__init__(
            topics.prefix,
            broker=[f"kafka://{address}" for address in cluster.brokers],
            broker_credentials=_credentials(cluster),
            broker_client_id="playpulse",
            broker_heartbeat_interval=HEARTBEAT_SECONDS,
            broker_session_timeout=SESSION_SECONDS,
            # An offset that is gone must be an error, not a jump.
            consumer_auto_offset_reset="none",
            agent_supervisor=mode.CrashingSupervisor,
            stream_recovery_delay=0,
            stream_wait_empty=False,
            table_standby_replicas=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
            loop=asyncio.get_running_loop(),
        )

    def batches(self, topic: str) -> faust.TopicT:
        return self.topic(topic, schema=_PassThrough(), acks=False)

    def _new_transport(self) -> driver.Transport:
        return _Transport(self.conf.broker_consumer, self)

    def _create_directories(self) -> None:
        """A worker keeps nothing on disk."""


def _credentials(cluster: Cluster) -> faust.SASLCredentials | faust.SSLCredentials | None:
    security = cluster.security
    if cluster.has_sasl:
        return faust.SASLCredentials(
            username=security["sasl_plain_username"],
            password=security["sasl_plain_password"],
            mechanism=security["sasl_mechanism"],
            ssl_context=security.get("ssl_context"),
        )
    return faust.SSLCredentials(security["ssl_context"]) if cluster.has_tls else None


class _PassThrough(faust.Schema[None, Fetched]):
    def loads_key(self, app: Any, message: Any, **options: Any) -> Any:
        return None

    def loads_value(self, app: Any, message: Any, **options: Any) -> Any:
        return message.value


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    app: BatchApp

    def __post_init__(self) -> None:
        super().__post_init__()
        self._reading: dict[TopicPartition, tuple[Seek, int]] = {}
        # Faust drops a message whose offset is below the last, as it would be after a seek.
        self._serial = itertools.count(1)

    def _create_worker_consumer(self, transport: driver.Transport) -> AIOKafkaConsumer:
        consumer = super()._create_worker_consumer(transport)
        consumer._isolation_level = "read_committed"
        consumer._partition_assignment_strategy = [self.app.stage_assignor]
        consumer._value_deserializer = _AS_FETCHED
        # A broker has one fetch in flight, so a long wait on quiet partitions starves a busy one.
        consumer._fetch_max_wait_ms = round(POLL_SECONDS * 1000)
        # A fetch costs as much as dozens of events, so the broker gathers them for that long.
        consumer._fetch_min_bytes = LEAST_FETCH_BYTES
        return consumer

    async def seek_to_committed(self) -> dict[Any, int]:
        return {}

    def verify_event_path(self, now: float, tp: Any) -> None:
        """The worker's own watchdog judges progress."""

    async def _fetch_records(
        self, consumer: AIOKafkaConsumer, active_partitions: Any, *args: Any, **options: Any
    ) -> dict[Any, list[Any]]:
        assigned = consumer.assignment()
        wanted = {tp for tp in assigned if tp in active_partitions and self._aim(consumer, tp)}
        # A partition that is left out may have room again at any moment.
        timeout = POLL_SECONDS if wanted == assigned else POLL_SECONDS / 10
        if not wanted or not self.consumer.flow_active:
            await asyncio.sleep(timeout)
            return {}
        try:
            fetched = await super()._fetch_records(consumer, wanted, timeout, BATCH_RECORDS)
        except errors.OffsetOutOfRangeError as gone:
            fetched = {tp: [] for tp in gone.args[0]}
        except errors.NoOffsetForPartitionError:
            return {}  # A rebalance came between the seek and the fetch; a new seek follows.
        return {tp: [await self._wrap(consumer, tp, records)] for tp, records in fetched.items()}

    def _aim(self, consumer: AIOKafkaConsumer, tp: TopicPartition) -> bool:
        """Seek if the partition's inbox has asked for it. True if the inbox wants a batch."""
        inbox = self.app.inboxes.get(tp)
        if inbox is None or (seek := inbox.seek) is None:
            return False
        if tp not in self._reading or self._reading[tp][0] is not seek:
            consumer.seek(tp, seek.offset)
            self._reading[tp] = seek, seek.offset
        return not inbox.full

    async def _wrap(
        self, consumer: AIOKafkaConsumer, tp: TopicPartition, records: list[Any]
    ) -> ConsumerRecord:
        seek, follows = self._reading[tp]
        position = await consumer.position(tp)
        self._reading[tp] = seek, position
        batch = Batch(follows, position, records, consumer.highwater(tp) or 0)
        fetched = Fetched(tp, seek, batch)
        return ConsumerRecord(*tp, next(self._serial), 0, 0, None, fetched, None, 0, 0, ())


class _Consumer(driver.Consumer):
    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)


class _Transport(driver.Transport):
    Consumer = _Consumer
