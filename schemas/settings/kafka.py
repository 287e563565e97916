"""Settings of the Kafka topics and of the workers."""

from typing import Annotated

from schemas.fields import doc
from schemas.settings.section import Count, Section


class KafkaSettings(Section, frozen=True):
    prefix: Annotated[str, doc("Begins every topic's name")] = "playpulse"
    partitions: Annotated[Count, doc("Partitions of each topic, when it is created")] = 4
