"""Kafka and ClickHouse in memory, with a worker's owners on them. A crash is an exception."""

import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiokafka import TopicPartition
from msgspec.structs import astuple

from schemas.settings.kafka import KafkaSettings
from schemas.table import TABLES
from streams.kafka.admin import TopicFacts
from streams.kafka.inbox import Batch
from streams.kafka.records import tick
from streams.kafka.switch import Position
from streams.kafka.topics import Topics
from streams.partition.late_rows import LateRows
from streams.partition.owner import Owner, Shared
from streams.partition.recovery import Recovery
from streams.partition.task import Task

FETCHED_TOGETHER = 150
EAGER = KafkaSettings(flush_seconds=0, checkpoint_seconds=0)


class Crash(BaseException):
    pass


@dataclass
class Logged:
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: list


def topics_of(partitions, key="server"):
    kinds = ("events", "alerts", "dead-letters", "state", "summaries", "people-state")
    facts = {f"game.{kind}": TopicFacts(f"1{kind}".ljust(12), partitions) for kind in kinds}
    return Topics((), "game", facts, key)


class MemoryLog:
    """It is its own reader. `reach` is told of each step of a commit, and may raise Crash."""

    def __init__(self, topics, now):
        self.topics, self.now = topics, now
        self.records = defaultdict(list)
        self.starts, self.ends, self.group = defaultdict(int), defaultdict(int), defaultdict(int)
        self.reach = lambda writer, step: None

    def write(self, tp, messages):
        for key, value, headers in messages:
            self.records[tp].append(Logged(self.ends[tp], self.now, key, value, list(headers)))
            self.ends[tp] += 1
        return self.ends[tp]

    def produce(self, by_partition):
        for partition, messages in by_partition.items():
            self.write(TopicPartition(self.topics.events, partition), messages)

    def tick(self, millis):
        self.now += millis
        self.produce({partition: [tick()] for partition in range(self.topics.partitions)})

    def values(self, topic):
        partitions = sorted(tp for tp in self.records if tp.topic == topic)
        return [record.value for tp in partitions for record in self.records[tp]]

    def expire(self, tp):
        self.records[tp], self.starts[tp] = [], self.ends[tp]

    def recreate(self, topic):
        for kept in (self.records, self.starts, self.ends):
            for tp in [tp for tp in kept if tp.topic == topic]:
                del kept[tp]
        facts = self.topics.facts[topic]
        self.topics.facts[topic] = TopicFacts(f"2{facts.id}", facts.partitions)

    def transactions(self, writer):
        return _Transactions(self, writer)

    @asynccontextmanager
    async def reader(self):
        yield self

    async def append(self, tp, message):
        return self.write(tp, [message]) - 1

    async def span(self, tp):
        return range(self.starts[tp], self.ends[tp])

    async def read(self, tp, offsets):
        yield [record for record in self.records[tp] if record.offset in offsets]


@dataclass
class _Transactions:
    log: MemoryLog
    writer: str

    async def fence(self):
        pass

    async def close(self):
        pass

    def pack(self, messages):
        return list(messages)

    async def commit(self, outbox, offsets):
        log = self.log
        others = any(messages for tp, messages in outbox.items() if "state" not in tp.topic)
        steps = ["messages"] * others + ["a checkpoint"] * bool(offsets)
        await asyncio.sleep(0)
        for step in steps:
            log.reach(self.writer, f"before {step}")
        ends = {tp: log.write(tp, messages) for tp, messages in outbox.items()}
        for tp in outbox:
            log.ends[tp] += 1  # The transaction's marker.
        log.group |= offsets
        for step in steps:
            log.reach(self.writer, f"after {step}")
        return ends


class PlainRows:
    """In place of Blocks, whose rows can't be read again."""

    def __init__(self, rows=None):
        self.rows, self.count = [], 0
        self.add(rows or {})

    def add(self, rows):
        self.rows += [(kind, row) for kind, batch in rows.items() for row in batch]
        self.count = len(self.rows)


class Tables:
    """The newest row of each key. Rows that have no table are the orders to erase."""

    def __init__(self):
        self.rows, self.orders = defaultdict(dict), []

    def insert(self, rows):
        for kind, row in rows:
            if (table := TABLES.get(kind)) is None:
                self.orders.append(row)
                continue
            fields = dict(zip(kind.__struct_encode_fields__, astuple(row), strict=False))
            fields.pop("received", None)
            stored, key = self.rows[table.name], tuple(fields[column] for column in table.key)
            if key not in stored or stored[key]["version"] <= fields["version"]:
                stored[key] = fields


class _Rows:
    """Rows wait until `drain`, and a crash loses them."""

    capacity = 10**9

    def __init__(self, tables):
        self.stored, self.waiting, self._tables = 0, [], tables

    async def put(self, rows):
        self.waiting += rows.rows
        return self.stored + len(self.waiting)

    async def wait(self, stored):
        self.drain()

    async def read(self, work):
        self.drain()
        work(self._tables)

    def drain(self):
        self._tables.insert(self.waiting)
        self.stored, self.waiting = self.stored + len(self.waiting), []


class _Switch:
    async def position(self):
        return Position()


def work(log, tables, analysis, people=True, kafka=EAGER, **recovery):
    """One worker's life: until it has saved all that it can take. It raises what an owner does."""

    async def run():
        rows = _Rows(tables)
        shared = Shared(
            Recovery(log, analysis, **recovery), rows, LateRows(log, rows), _Switch(), kafka
        )
        tasks = [Task.play(log.topics, n) for n in range(log.topics.partitions)]
        owners = [Owner(task, None, shared) for task in tasks + [Task.people(log.topics)] * people]
        try:
            await _feed(log, rows, owners)
            for owner in owners:
                await owner.release()
                if not owner.work.cancelled():
                    owner.work.result()
        finally:
            for owner in owners:
                owner.work.cancel()
            await asyncio.gather(*(owner.work for owner in owners), return_exceptions=True)

    asyncio.run(run())


async def _feed(log, rows, owners):
    """Faust's part, until nothing has happened for a while."""
    reading, quiet, turn = {}, 0, 0
    while quiet < 30:
        before, turn = sum(log.ends.values()), turn + 1
        for owner in owners:
            if owner.work.done():
                owner.work.result()
            quiet *= owner.running
            for tp, inbox in owner.inputs.inboxes.items():
                if inbox.seek and not inbox.full and turn % 8 == 0:
                    offset = reading.get(inbox.seek, inbox.seek.offset)
                    batch = [r for r in log.records[tp] if r.offset >= offset][:FETCHED_TOGETHER]
                    if batch:
                        reading[inbox.seek], quiet = batch[-1].offset + 1, 0
                        inbox.put(inbox.seek, Batch(offset, batch[-1].offset + 1, batch, 0))
        if rows.waiting and turn % 20 == 0:
            log.reach("rows", "before an insert")
            rows.drain()
            log.reach("rows", "after an insert")
        await asyncio.sleep(0)
        quiet = quiet + 1 if sum(log.ends.values()) == before else 0
