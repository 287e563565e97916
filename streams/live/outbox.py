"""The messages that a partition's records gave rise to: alerts, dead letters and forwards."""

import base64
import logging
from collections import defaultdict

import orjson
from aiokafka import TopicPartition

from schemas import metrics
from schemas.event_parser import MAX_RECORD_BYTES
from schemas.tables.alerts import alert_message
from schemas.tables.dead_letters import DeadLetter
from schemas.time import to_text
from streams.live.intake import Intake
from streams.live.records import Message, forwards

log = logging.getLogger(__name__)


class Outbox:
    """Takes all that waits in the intake. `now` is the wall clock, by which alerts expire."""

    def __init__(self, intake: Intake, now: int) -> None:
        topics = intake.topics
        self.messages: defaultdict[TopicPartition, list[Message]] = defaultdict(list)
        self._published = self._withheld = self._forwarded = 0
        # With a partition to itself, a dead worker's open transaction holds up no other's alerts.
        alerts, dead_letters = (
            TopicPartition(topic, intake.partition % topics.facts[topic].partitions)
            for topic in (topics.alerts, topics.dead_letters)
        )
        for result in intake.engine.take_messages():
            if isinstance(result, DeadLetter):
                self.messages[dead_letters].append(Message(None, _dead_letter_message(result)))
            elif result.expires < now:
                self._withheld += 1
            else:
                self._published += 1
                self.messages[alerts].append(Message(result.server.encode(), alert_message(result)))
        for home, events in intake.take_misplaced().items():
            self._forwarded += len(events)
            self.messages[TopicPartition(topics.events, home)] += forwards(
                events, topics.incarnation
            )

    def count(self, waited_seconds: float) -> None:
        """Update the metrics, once the messages are committed."""
        if self._forwarded:
            metrics.RECORDS.labels("forwarded").inc(self._forwarded)
        if self._published:
            metrics.ALERTS.labels("published").inc(self._published)
            metrics.ALERT_SECONDS.observe(waited_seconds)
        if self._withheld:
            metrics.ALERTS.labels("withheld").inc(self._withheld)
            log.warning("Withheld %d alerts that had expired in a backlog", self._withheld)


def _dead_letter_message(letter: DeadLetter) -> bytes:
    """The bytes are cut so that any broker takes the message. The table has more of them."""
    return orjson.dumps(
        {
            "source": letter.source,
            "origin": letter.origin,
            "at": to_text(letter.at),
            "cause": letter.cause,
            "reason": letter.reason,
            "raw_base64": base64.b64encode(letter.raw[:MAX_RECORD_BYTES]).decode(),
            "truncated": len(letter.raw) > MAX_RECORD_BYTES,
        }
    )
