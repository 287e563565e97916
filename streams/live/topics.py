"""A deployment's topics: creating them, and refusing those that would give wrong results."""

import asyncio
from dataclasses import dataclass

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from schemas.errors import PlaypulseError
from schemas.event import Event
from schemas.settings import Settings
from schemas.settings.kafka import KafkaSettings, Key
from schemas.shard import WHOLE, Shard
from schemas.time import DAY, HOUR
from streams.live.cluster import Cluster
from streams.live.refusals import NO_CONNECTION, refusal
from streams.live.seams import TopicFacts, describe_topic

PATIENCE_SECONDS = 20
SPLIT = ", split by player"
"""Follows the workers' name in their store, if they split worlds."""


@dataclass(frozen=True)
class Topics:
    cluster: Cluster
    prefix: str
    facts: dict[str, TopicFacts]
    key: Key = "server"

    @property
    def events(self) -> str:
        return f"{self.prefix}.events"

    @property
    def alerts(self) -> str:
        return f"{self.prefix}.alerts"

    @property
    def dead_letters(self) -> str:
        return f"{self.prefix}.dead-letters"

    @property
    def state(self) -> str:
        return f"{self.prefix}.state"

    @property
    def switch(self) -> str:
        return f"{self.prefix}.switch"

    @property
    def partitions(self) -> int:
        return self.facts[self.events].partitions

    @property
    def shards(self) -> int:
        """Into how many parts each world is split."""
        return self.partitions if self.key == "player" else 1

    def shard(self, partition: int) -> Shard:
        return Shard(partition, self.shards) if self.shards > 1 else WHOLE

    def key_of(self, event: Event) -> str:
        return event.player if self.key == "player" else event.server

    @property
    def writer(self) -> str:
        """The workers' name in their store."""
        return f"the workers of {self.events} ({self.incarnation})"

    @property
    def incarnation(self) -> str:
        """Changes when the events or the state are deleted, and records are numbered anew."""
        return f"{self.facts[self.events].id[:12]}-{self.facts[self.state].id[:12]}"

    @property
    def start_afresh(self) -> str:
        return (
            f"To start afresh from the events that Kafka still holds, stop all workers, "
            f"delete the topic {self.state}, and run `playpulse worker --replace`"
        )

    def repartitioned(self, before: int, now: int) -> PlaypulseError:
        return PlaypulseError(
            f"{self.events} has {now} partitions, but {self.state} was made for {before}, "
            f"so worlds would be parted from their state. {self.start_afresh}"
        )

    def rekeyed(self) -> PlaypulseError:
        before = "server" if self.key == "player" else "player"
        return PlaypulseError(
            f'kafka.key is "{self.key}", but the workers of {self.events} began with "{before}", '
            f'so players would be parted from their state. Set it to "{before}". To change it, '
            "take a new kafka.prefix and a new store, and `playpulse send` the old store as history"
        )


async def open_topics(settings: Settings, *, must_exist: bool = False) -> Topics:
    """Create the topics that are missing, and check the rest. `must_exist` is about the events."""
    cluster = Cluster.own(settings)
    admin = AIOKafkaAdminClient(**cluster.options())
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await admin.start()
            topics = Topics(cluster, settings.kafka.prefix, {}, settings.kafka.key)
            if must_exist and await describe_topic(admin, topics.events) is None:
                raise PlaypulseError(
                    f"Kafka at {settings.broker} has no topic {topics.events}: "
                    "give the same --broker and kafka.prefix as the workers have"
                )
            await _create(admin, topics, settings.kafka)
            await _require(admin, topics.events, "message.timestamp.type", "LogAppendTime")
            await _require(admin, topics.state, "cleanup.policy", "compact")
            await _require(admin, topics.switch, "cleanup.policy", "compact")
    except NO_CONNECTION:
        raise PlaypulseError(
            await refusal(cluster)
            or f"cannot reach Kafka at {settings.broker}: start it, or name yours with --broker"
        ) from None
    except errors.TopicAuthorizationFailedError as error:
        raise PlaypulseError(
            f"Kafka at {settings.broker} denies this user a topic ({error}): "
            f"it needs the ACLs on {settings.kafka.prefix}.* that docs/security.md lists"
        ) from None
    except errors.KafkaError as error:
        raise PlaypulseError(f"Kafka at {settings.broker} refused: {error}") from None
    finally:
        await admin.close()
    if (before := topics.facts[topics.state].partitions) != topics.partitions:
        raise topics.repartitioned(before, topics.partitions)
    return topics


async def _create(admin: AIOKafkaAdminClient, topics: Topics, kafka: KafkaSettings) -> None:
    kept = {"retention.ms": str(round(kafka.retention_days * DAY))}
    wanted = {
        topics.events: kept | {"message.timestamp.type": "LogAppendTime"},
        topics.alerts: kept,
        topics.dead_letters: kept,
        # Only closed segments are compacted, and a new owner reads all that is not.
        topics.state: {
            "cleanup.policy": "compact",
            "segment.bytes": str(64 << 20),
            "segment.ms": str(HOUR),
        },
        topics.switch: {"cleanup.policy": "compact", "message.timestamp.type": "LogAppendTime"},
    }
    copies = kafka.replication or min(3, len((await admin.describe_cluster())["brokers"]))
    for name, config in wanted.items():
        if await describe_topic(admin, name) is None:
            events = topics.facts.get(topics.events)
            partitions = events.partitions if events else kafka.partitions
            config = config | {"min.insync.replicas": "2" if copies > 2 else "1"}
            new = NewTopic(
                name, 1 if name == topics.switch else partitions, copies, topic_configs=config
            )
            # The client returns a topic's error instead of raising it.
            ((_, code, reason),) = (await admin.create_topics([new])).topic_errors
            if code not in (errors.NoError.errno, errors.TopicAlreadyExistsError.errno):
                raise PlaypulseError(f"cannot create the topic {name}: {reason}")
        while (facts := await describe_topic(admin, name)) is None:
            await asyncio.sleep(0.05)
        topics.facts[name] = facts


async def _require(admin: AIOKafkaAdminClient, topic: str, name: str, value: str) -> None:
    resource = ConfigResource(ConfigResourceType.TOPIC, topic, {name: None})
    while True:
        (response,) = await admin.describe_configs([resource])
        ((code, reason, _, _, entries),) = response.resources
        # Another broker may not have heard of a new topic yet.
        if code != errors.UnknownTopicOrPartitionError.errno:
            break
        await asyncio.sleep(0.05)
    if code:
        raise errors.for_code(code)(reason)
    if (found := entries[0][1]) != value:
        raise PlaypulseError(
            f"the topic {topic} has {name}={found}, and needs {value}. Mend it with: "
            f"kafka-configs.sh --bootstrap-server HOST:PORT --alter --topic {topic} "
            f"--add-config {name}={value}"
        )
