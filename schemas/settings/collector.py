"""Settings of the HTTP collector."""

from typing import Annotated

from msgspec import Meta

from schemas.fields import doc
from schemas.settings.section import Count, Section

Seconds = Annotated[float, Meta(ge=0.1, le=600)]


class CollectorSettings(Section, frozen=True):
    api_keys: Annotated[
        tuple[Annotated[str, Meta(min_length=16)], ...],
        doc("Keys that may post events, each of 16 characters or more. Needed off loopback"),
    ] = ()
    max_body_bytes: Annotated[Count, doc("The largest body, both as sent and unpacked")] = 4 << 20
    max_events: Annotated[Count, doc("The most records in one request")] = 10_000
    max_requests: Annotated[Count, doc("Requests in hand at once; one more gets 429")] = 32
    body_seconds: Annotated[Seconds, doc("How long a body may take to arrive")] = 15
    kafka_seconds: Annotated[Seconds, doc("How long a request waits for Kafka before 503")] = 10

    def __repr__(self) -> str:
        """Leaves out the keys."""
        return "CollectorSettings(...)"
