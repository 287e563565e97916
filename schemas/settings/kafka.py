"""Settings of the connection to Kafka, of its topics and of the workers."""

from typing import Annotated, Literal

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Positive, Section

Prefix = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9._-]*\Z", max_length=200)]
Copies = Annotated[int, Meta(ge=1, le=10_000)]
Key = Literal["server", "player"]
Seconds = Annotated[float, Meta(ge=0.1, le=86_400)]


class KafkaAccess(Section, frozen=True):
    """The names are librdkafka's, with underscores for its dots."""

    security_protocol: Annotated[str, doc("`PLAINTEXT`, `SSL`, `SASL_PLAINTEXT` or `SASL_SSL`")] = (
        "PLAINTEXT"
    )
    sasl_mechanism: Annotated[str, doc("`PLAIN`, `SCRAM-SHA-256` or `SCRAM-SHA-512`")] = "PLAIN"
    sasl_username: Annotated[str, doc("The SASL user")] = ""
    sasl_password: Annotated[str, doc("The SASL user's password")] = ""
    ssl_ca_location: Annotated[str, doc("A PEM file of the CAs to trust; else the system's")] = ""
    ssl_certificate_location: Annotated[str, doc("A PEM file with the client certificate")] = ""
    ssl_key_location: Annotated[str, doc("A PEM file with its key, if that lies apart")] = ""
    ssl_key_password: Annotated[str, doc("The key's password, if it is encrypted")] = ""

    def __repr__(self) -> str:
        """Leaves out the passwords."""
        return f"{type(self).__name__}(security_protocol={self.security_protocol!r}, ...)"


class KafkaSettings(KafkaAccess, frozen=True):
    prefix: Annotated[Prefix, doc("Begins every topic's name, and names the workers' group")] = (
        "playpulse"
    )
    partitions: Annotated[Copies, doc("Partitions of each topic, when it is created")] = 4
    key: Annotated[
        Key,
        doc("What picks an event's partition. `player` [splits](../running/splitting.md) a world"),
    ] = "server"
    replication: Annotated[
        Copies | None,
        doc("Copies of a new topic; else as the others have, or 3, or fewer on a smaller cluster"),
    ] = None
    retention_days: Annotated[
        Positive, doc("How long a new topic keeps events, summaries, alerts or dead letters")
    ] = 14
    tick_seconds: Annotated[Seconds, doc("How often a partition's owner appends a tick")] = 3
    flush_seconds: Annotated[Seconds, doc("The longest that rows wait for their insert")] = 3
    checkpoint_seconds: Annotated[
        Seconds | None,
        doc("How often a partition's state is saved; else 30 to 600 s, by load"),
    ] = None
    buffer_rows: Annotated[
        Annotated[int, Meta(ge=1)], doc("Rows that may wait for ClickHouse before a worker pauses")
    ] = 200_000
    stall_seconds: Annotated[
        Seconds, doc("A worker exits after this long without progress, and is unhealthy at half")
    ] = 180
