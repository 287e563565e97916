"""A split world without servers: an intake for each partition, and lists for the topic."""

from types import SimpleNamespace

import orjson

from processors.engine import Engine
from streams.live import records
from streams.live.failures import Failures
from streams.live.intake import Intake
from streams.live.seams import TopicFacts
from streams.live.topics import Topics
from tests.driving import Run, at
from tests.rules.ruling import NO_DEFAULTS

MODELS = "flow enjoyment sabaf forecasts walls anomalies churn patch_watch"
PLAIN = [*NO_DEFAULTS, *(f"{name}.enabled=false" for name in MODELS.split())]


def split_topics(partitions):
    facts = {"game.events": TopicFacts("e", partitions), "game.state": TopicFacts("s", partitions)}
    return Topics((), "game", facts, "player")


def living_in(partition, partitions):
    """Names of players whose shard this is."""
    return [n for n in map("p{}".format, range(200)) if home(n, partitions) == partition]


def home(player, partitions):
    return records.partition_of(player, partitions)


class Shards:
    def __init__(self, partitions, *assignments):
        self.topics = split_topics(partitions)
        self.runs = [Run(*assignments) for _ in range(partitions)]
        for number, run in enumerate(self.runs):
            run.engine = Engine(run.engine.settings, self.topics.shard(number))

    def feed(self, events, partition=None, received=None):
        """Each goes to its player's partition, unless one is given."""
        for fields in events:
            where = home(fields["player"], len(self.runs)) if partition is None else partition
            now = received or (fields["ts"] if isinstance(fields["ts"], int) else at())
            self._append(where, records.Message(None, orjson.dumps(fields)), now)
        return self

    def restart(self):
        for run in self.runs:
            run.restart()
        return self

    def rows(self, table, **where):
        return [row for run in self.runs for row in run.rows(table, **where)]

    def store_in(self, store):
        """In one insert, as a worker that holds every partition would."""
        joined = {}
        for run in self.runs:
            for kind, rows in run.engine.take_rows().items():
                joined.setdefault(kind, []).extend(rows)
        store.insert(joined)

    def _append(self, partition, message, now):
        intake = Intake(self.runs[partition].engine, self.topics, partition, Failures())
        intake.feed([SimpleNamespace(offset=0, timestamp=now, **message._asdict())])
        for other, events in intake.take_misplaced().items():
            for forward in records.forwards(events, self.topics.incarnation):
                self._append(other, forward, now)
