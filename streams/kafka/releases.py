"""Which release each broker runs, as far as a client can tell, and whether it is safe."""

from contextlib import suppress

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient

from schemas.finding import Finding
from streams.kafka.admin import ask, brokers
from streams.kafka.wire import Features

# Kafka does not tell its release. But each minor release knows further levels of metadata.version,
# which its class MetadataVersion lists.
NEWEST_LEVEL = {"4.2": 29, "4.3": 30, "4.4": 33}
SUBJECT = "Kafka's release"


async def metadata_levels(admin: AIOKafkaAdminClient) -> dict[int, int | None]:
    """The newest that each broker knows. Under ZooKeeper, or if it is not Kafka, it has none."""
    levels = {}
    for node in brokers(admin):
        with suppress(errors.NodeNotReadyError, errors.KafkaConnectionError):
            response = await ask(admin, Features(), node)
            levels[node] = response.newest_levels().get("metadata.version")
    return levels


def judge_releases(levels: dict[int, int | None]) -> Finding:
    """Brokers can differ during an upgrade, and any of them may coordinate a transaction."""
    newest = max((level or 0 for level in levels.values()), default=0)
    if not newest:
        detail = "the brokers name no metadata.version, so they are not Apache Kafka 4.3 or 4.4"
        return Finding("ok", SUBJECT, detail)
    if newest <= NEWEST_LEVEL["4.2"]:
        return Finding("ok", SUBJECT, "the brokers run Kafka 4.2 or earlier")
    release = next((name for name, level in NEWEST_LEVEL.items() if newest <= level), "")
    nodes = sorted(node for node, level in levels.items() if level == newest)
    return Finding(
        "warning",
        SUBJECT,
        f"the brokers with the ids {nodes} run Kafka {release or 'newer than 4.4'}. When a broker "
        "fails, 4.3.x and 4.4.0 can commit half of a transaction, which repeats alerts or spoils a "
        "checkpoint, and no later release is known to be mended",
        "Use Kafka 4.2: see docs/running/guarantees.md",
    )
