"""Creating a topic, with as many copies as the cluster is meant to keep."""

import asyncio
import logging
import time
from itertools import combinations

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.protocol.admin import CreateTopicsRequest
from aiokafka.protocol.coordination import FindCoordinatorRequest

from schemas.errors import PlaypulseError
from schemas.settings.kafka import KafkaSettings
from schemas.time import DAY, HOUR
from streams.kafka.admin import PATIENCE_SECONDS, RETRY_SECONDS, ask, broker_config, brokers
from streams.kafka.releases import metadata_levels
from streams.kafka.topic_rules import COMPACTED, SAFE_COPIES, Topic, find_topics

log = logging.getLogger(__name__)

COORDINATOR_SECONDS = 10
_TRANSACTION = 1
_REFUSED_SETTINGS = (errors.PolicyViolationError.errno, errors.InvalidConfigurationError.errno)
_SIZES = ("transaction.state.log", "offsets.topic", "default")
"""The replication factors by which operators say how many brokers their cluster has."""


async def create_topic(
    admin: AIOKafkaAdminClient, kafka: KafkaSettings, kind: str, others: dict[str, Topic]
) -> Topic:
    """Another process may be creating it too, so the result is what Kafka then describes."""
    name = f"{kafka.prefix}.{kind}"
    partitions = others["events"].facts.partitions if "events" in others else kafka.partitions
    partitions = 1 if kind in ("people-state", "switch", "sent") else partitions
    copies = max([kafka.replication or 0, *(each.facts.copies for each in others.values())])
    copies = copies or await _default_copies(admin, kafka, name)
    needed, wished = _settings(kafka, kind, copies)
    # A managed service does not say which settings it refuses, so ever fewer are offered.
    for kept in (each for n in range(len(wished), -1, -1) for each in combinations(wished, n)):
        config = needed | {key: wished[key] for key in kept}
        code, reason = await _create(admin, name, partitions, copies, config)
        if code not in _REFUSED_SETTINGS:
            break
    if code not in (errors.NoError.errno, errors.TopicAlreadyExistsError.errno):
        asked = ", ".join(map("=".join, needed.items()))
        raise PlaypulseError(
            f"cannot create the topic {name} (partitions: {partitions}, copies: {copies}, {asked})"
            f": {reason or errors.for_code(code).message}. Change the kafka.* settings, or create "
            "it yourself as docs/running/live.md describes"
        )
    if not code and (refused := [key for key in wished if key not in kept]):
        log.warning("Kafka refused %s for %s, so its defaults apply", " and ".join(refused), name)
    while not (found := await find_topics(admin, kafka.prefix, [kind])):
        await asyncio.sleep(RETRY_SECONDS)
    return found[kind]


async def intended_brokers(admin: AIOKafkaAdminClient) -> int | None:
    """How many the cluster's own settings count on, up to SAFE_COPIES. None if they are hidden."""
    config = await broker_config(admin)
    factors = [int(config.get(f"{name}.replication.factor", 0)) for name in _SIZES]
    return min(SAFE_COPIES, max(factors)) or None


def _settings(kafka: KafkaSettings, kind: str, copies: int) -> tuple[dict[str, str], ...]:
    """Those that it must be given, and those for which a broker's default may do."""
    wished = {
        "unclean.leader.election.enable": "false",
        "min.insync.replicas": "2" if copies >= SAFE_COPIES else "1",
    }
    if kind in COMPACTED:
        needed = {"cleanup.policy": "compact"}
    else:
        needed = {"retention.ms": str(round(kafka.retention_days * DAY))}
        wished["cleanup.policy"] = "delete"
    if kind in ("events", "switch"):
        needed["message.timestamp.type"] = "LogAppendTime"
    # Only closed segments are compacted, and a new reader reads all that is not.
    if kind in ("state", "people-state", "sent"):
        wished |= {"segment.ms": str(HOUR), "segment.bytes": str(64 << 20)}
    return needed, wished


async def _default_copies(admin: AIOKafkaAdminClient, kafka: KafkaSettings, name: str) -> int:
    """Fewer than SAFE_COPIES only on a cluster that is known to be smaller, not partly down."""
    # Under KRaft this counts the brokers that are down too, if they have ever been up.
    for possible in range(SAFE_COPIES, 0, -1):
        code, _ = await _create(admin, name, 1, possible, {}, trial=True)
        if code != errors.InvalidReplicationFactorError.errno:
            break
    if possible == SAFE_COPIES:
        return possible
    if intended := await intended_brokers(admin):
        if possible >= intended:
            return possible
        doubt = f"its own settings count on {intended}"
    elif any((await metadata_levels(admin)).values()) and await _is_complete(admin, kafka):
        return possible
    else:
        doubt = "it does not say how many it should have"
    raise PlaypulseError(
        f"cannot create the topic {name}: only {len(brokers(admin))} of Kafka's brokers can be "
        f"found, and {doubt}. Start the others, or set kafka.replication={possible} to accept "
        "fewer copies for good"
    )


async def _is_complete(admin: AIOKafkaAdminClient, kafka: KafkaSettings) -> bool:
    """Kafka names no coordinator until it has had the brokers for its own log of transactions."""
    request = FindCoordinatorRequest(f"{kafka.prefix}.0", _TRANSACTION)
    deadline = time.monotonic() + COORDINATOR_SECONDS
    while time.monotonic() < deadline:
        if (code := (await ask(admin, request)).error_code) == errors.NoError.errno:
            return True
        if code != errors.CoordinatorNotAvailableError.errno:
            break
        await asyncio.sleep(RETRY_SECONDS)
    return False


async def _create(
    admin: AIOKafkaAdminClient,
    name: str,
    partitions: int,
    copies: int,
    config: dict[str, str],
    trial: bool = False,
) -> tuple[int, str | None]:
    topic: tuple[object, ...] = (name, partitions, copies, [], list(config.items()))
    response = await ask(admin, CreateTopicsRequest([topic], PATIENCE_SECONDS * 1000, trial))
    ((_, code, reason),) = response.topic_errors
    return code, reason
