"""The messages that a partition's records gave rise to: alerts, dead letters and forwards."""

import base64
import logging
from collections import Counter, defaultdict

import orjson
from aiokafka import TopicPartition

from schemas import metrics
from schemas.event_parser import MAX_RECORD_BYTES
from schemas.tables.alerts import Alert, alert_message
from schemas.tables.dead_letters import DeadLetter
from schemas.tables.deliveries import Hindrance, WithheldAlert
from schemas.time import to_text
from schemas.wall_clock import now_millis
from streams.live.intake import Intake
from streams.live.records import Message, forwards
from streams.live.switch import Position, Switch

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self) -> None:
        self.messages: defaultdict[TopicPartition, list[Message]] = defaultdict(list)
        self.withheld: list[WithheldAlert] = []
        self._outcomes: Counter[str] = Counter()
        self._forwarded = 0

    async def fill(self, intake: Intake, switch: Switch) -> None:
        """Take all that waits in the intake."""
        topics = intake.topics
        raised = []
        for result in intake.engine.take_messages():
            if isinstance(result, DeadLetter):
                self.add_letter(intake, result)
            else:
                raised.append(result)
        if arisen := raised + intake.engine.take_held_out():
            self._sort(arisen, intake, await switch.position())
        for home, events in intake.take_misplaced().items():
            self._forwarded += len(events)
            self.messages[TopicPartition(topics.events, home)] += forwards(
                events, topics.incarnation
            )

    def add_letter(self, intake: Intake, letter: DeadLetter) -> None:
        topic = _partition(intake, intake.topics.dead_letters)
        self.messages[topic].append(Message(None, dead_letter_message(letter)))

    def count(self, waited_seconds: float) -> None:
        """Update the metrics, once the messages are committed."""
        if self._forwarded:
            metrics.RECORDS.labels("forwarded").inc(self._forwarded)
        for outcome, count in self._outcomes.items():
            metrics.ALERTS.labels(outcome).inc(count)
        if self._outcomes["published"]:
            metrics.ALERT_SECONDS.observe(waited_seconds)
        if expired := self._outcomes["expired"]:
            log.warning("Withheld %d alerts that had expired in a backlog", expired)

    def _sort(self, alerts: list[Alert], intake: Intake, switch: Position) -> None:
        """Both arms of an experiment pass one test at one moment, so they stay comparable."""
        now = now_millis()
        topic, split = _partition(intake, intake.topics.alerts), intake.engine.shard.split
        for alert in alerts:
            hindrance: Hindrance | None = (
                "expired"
                if alert.expires < now
                else "paused"
                if switch.withholds(alert.at)
                else None
            )
            if hindrance:
                self.withheld.append(WithheldAlert(alert.id, now, hindrance))
            if alert.status == "raised":
                self._outcomes[hindrance or "published"] += 1
                if not hindrance:
                    key = alert.player if split and alert.player else alert.server
                    self.messages[topic].append(Message(key.encode(), alert_message(alert)))


def _partition(intake: Intake, topic: str) -> TopicPartition:
    """With a partition to itself, a dead worker's open transaction holds up no other's alerts."""
    return TopicPartition(topic, intake.partition % intake.topics.facts[topic].partitions)


def dead_letter_message(letter: DeadLetter) -> bytes:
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
