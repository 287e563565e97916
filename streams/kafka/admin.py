"""Asking a cluster about itself, through whichever of its brokers is up."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.admin.config_resource import ConfigResourceType
from aiokafka.protocol.admin import DescribeConfigsRequest

from schemas.errors import PlaypulseError
from schemas.settings import Settings
from streams.kafka.cluster import Cluster
from streams.kafka.refusals import NO_CONNECTION, refusal
from streams.kafka.wire import Metadata

PATIENCE_SECONDS = 30
RETRY_SECONDS = 0.05


class Replicas(NamedTuple):
    """Of one partition, as the ids of brokers."""

    leader: int
    """It is -1 while there is none."""
    assigned: list[int]
    in_sync: list[int]


@dataclass(frozen=True)
class TopicFacts:
    id: str
    """Kafka's own, which differs for a topic that was deleted and made again."""
    partitions: int
    replicas: tuple[Replicas, ...] = field(default=(), compare=False)
    """They change with every failover, while the topic stays the same."""

    @property
    def copies(self) -> int:
        return min((len(each.assigned) for each in self.replicas), default=1)


@asynccontextmanager
async def open_admin(settings: Settings) -> AsyncIterator[AIOKafkaAdminClient]:
    """Within this, time is limited, and a fault of Kafka becomes an error that names its cause."""
    cluster = Cluster.own(settings)
    admin = AIOKafkaAdminClient(**cluster.options())
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            await admin.start()
            yield admin
    except NO_CONNECTION:
        raise PlaypulseError(
            await refusal(cluster)
            or f"cannot reach Kafka at {settings.broker}: start it, or name yours with --broker"
        ) from None
    except errors.TopicAuthorizationFailedError as error:
        raise PlaypulseError(
            f"Kafka at {settings.broker} denies this user a topic ({error}): "
            f"it needs the ACLs on {settings.kafka.prefix}.* that docs/running/security.md lists"
        ) from None
    except errors.KafkaError as error:
        raise PlaypulseError(f"Kafka at {settings.broker} refused: {error}") from None
    finally:
        await admin.close()


def brokers(admin: AIOKafkaAdminClient) -> dict[int, str]:
    """The address of each broker that the cluster takes to be up, with the controller's first."""
    cluster = admin._client.cluster
    found = sorted(cluster.brokers(), key=lambda each: each != cluster.controller)
    hosts = [f"[{each.host}]" if ":" in each.host else each.host for each in found]
    return {each.nodeId: f"{host}:{each.port}" for each, host in zip(found, hosts, strict=True)}


async def ask(admin: AIOKafkaAdminClient, request: Any, node: int | None = None) -> Any:
    """A broker that has died is listed for some seconds more, so each is tried in turn."""
    fault = errors.NodeNotReadyError()
    for each in brokers(admin) if node is None else [node]:
        try:
            return await admin._send_request(request, each)
        except (errors.NodeNotReadyError, errors.KafkaConnectionError) as error:
            fault = error
        except (NotImplementedError, errors.IncompatibleBrokerVersion):
            name = type(request).__name__.removesuffix("Request")
            lacks = "Metadata v10, which gives topics their ids" if name == "Metadata" else name
            raise PlaypulseError(
                f"the broker at {brokers(admin).get(each)} does not offer {lacks}: playpulse needs "
                "Apache Kafka 2.8 or later, or a service with the same protocol"
            ) from None
    raise fault


async def describe_topic(admin: AIOKafkaAdminClient, name: str) -> TopicFacts | None:
    """None if it does not exist."""
    while True:
        ((code, _, high, low, _, partitions, _, _),) = (await ask(admin, Metadata(name))).topics
        if code != errors.LeaderNotAvailableError.errno:
            break
        await asyncio.sleep(RETRY_SECONDS)
    if code == errors.UnknownTopicOrPartitionError.errno:
        return None
    if code:
        raise errors.for_code(code)(name)
    by_index = sorted(partitions, key=lambda partition: partition[1])
    replicas = tuple(Replicas(each[2], each[4], each[5]) for each in by_index)
    return TopicFacts(f"{high % 2**64:016x}{low % 2**64:016x}", len(replicas), replicas)


async def topic_config(admin: AIOKafkaAdminClient, name: str) -> dict[str, str]:
    """The values in force, the brokers' defaults included. A managed service may hide some."""
    while True:
        try:
            return await _config(admin, ConfigResourceType.TOPIC, name, None)
        except errors.UnknownTopicOrPartitionError:
            await asyncio.sleep(RETRY_SECONDS)  # This broker has not heard of a new topic yet.


async def broker_config(admin: AIOKafkaAdminClient) -> dict[str, str]:
    """Of one broker. It is empty if this user may not read it."""
    for node in brokers(admin):
        try:
            return await _config(admin, ConfigResourceType.BROKER, str(node), node)
        except errors.KafkaError:
            continue
    return {}


async def _config(
    admin: AIOKafkaAdminClient, kind: int, name: str, node: int | None
) -> dict[str, str]:
    response = await ask(admin, DescribeConfigsRequest([(kind, name, None)]), node)
    ((code, reason, _, _, entries),) = response.resources
    if code:
        raise errors.for_code(code)(reason)
    return {key: value for key, value, *_ in entries if value is not None}
