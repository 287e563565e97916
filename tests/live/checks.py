"""What the live tests do to Kafka, and what they expect to find afterwards."""

import asyncio
import re
import time
from itertools import zip_longest

import orjson
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.admin import NewTopic

from schemas.settings import Analysis
from schemas.settings.load import load_settings
from schemas.tables import all_tables
from sinks.store import open_store
from streams.kafka.admin import describe_topic, topic_config
from streams.kafka.diagnosis import broker_findings
from streams.kafka.log import KafkaLog
from streams.kafka.producer import Transactions
from streams.kafka.reader import open_reader
from streams.partition.as_logged import run_as_logged
from streams.partition.recovery import Recovery
from streams.partition.saved_state import CommitMarker, SavedState
from streams.partition.task import Task

# A short log then gives hundreds of alerts, and they don't expire for being history.
MANY_ALERTS = [
    "churn.horizon_days=2",
    "alerts.expiry_minutes=20000000",
    "rules.high_churn_risk.min_risk=0.2",
    "rules.high_churn_risk.cooldown_days=1",
]


def event(player, **fields):
    """An event of now, with no id: if it were processed twice, it would count twice."""
    return orjson.dumps({"ts": time.time(), "player": player, **fields})


def produce(live, values, key=None, compression=None, to="events", **options):
    """Write to a topic as a game's own client would."""

    async def run():
        async with AIOKafkaProducer(
            bootstrap_servers=live.broker, compression_type=compression
        ) as producer:
            sent = [await producer.send(topic, value, key, **options) for value in values]
            await asyncio.gather(*sent)

    topic = getattr(live.topics(), to)
    asyncio.run(run())


def administer(live, action):
    return live.administer(action)


def commit(topics, *transactions):
    async def run():
        owner = Transactions(topics, "0")
        try:
            await owner.fence()
            for messages in transactions:
                await owner.commit(messages, {})
        finally:
            await owner.close()

    asyncio.run(run())


def recover(topics):
    """Load partition 0, as a new owner does."""

    async def run():
        owner, recovery = Transactions(topics, "0"), Recovery(KafkaLog(topics), Analysis())
        try:
            await owner.fence()
            return await recovery.recover(Task.play(topics, 0), owner, None, lambda: None)
        finally:
            await owner.close()

    return asyncio.run(run())


def delete_topic(live, name):
    async def delete(admin):
        await admin.delete_topics([name])
        while await describe_topic(admin, name):
            await asyncio.sleep(0.05)

    administer(live, delete)


def write_log(path, lines):
    path.write_bytes(b"".join(line + b"\n" for line in lines))
    return path


def succeed(live, *command):
    done = live.run(*command)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(live, *command, status=1):
    """The one line with which a command gives up."""
    done = live.run(*command)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    usual = re.compile(" INFO | The engine is not compiled")
    (message,) = [line for line in done.stderr.splitlines() if not usual.search(line)]
    return message


def count(live, table):
    return live.query(f"SELECT count() FROM {table}")[0][0]


def messages(live, topic):
    return [orjson.loads(record.value) for record in live.read(topic)]


def assert_each_alert_was_published_once(live):
    raised = live.query("SELECT id FROM alerts WHERE status = 'raised'")
    published = [alert["id"].encode() for alert in messages(live, "alerts")]
    assert raised
    assert sorted(published) == sorted(id for (id,) in raised)


def assert_equals_the_topic_as_logged(live, but="nothing"):
    """Every table, against fresh stages that never stopped. The workers must have stopped."""

    other = f"{live.store}_as_logged"
    with open_store(other) as store:
        for intake in asyncio.run(run_as_logged(KafkaLog(live.topics()), live.positions())):
            store.insert(intake.stage.take_rows())
    assert_same_tables(live, other, but)


def assert_same_tables(live, other_store, but="nothing"):
    # An endpoint's answers are no part of the log.
    for table in (table for table in all_tables() if table.name != "deliveries"):
        key = ", ".join(f"`{column}`" for column in table.view_key)
        sql = f"SELECT * EXCEPT {but} FROM {table.name} ORDER BY {key}"
        assert_same_rows(live, other_store, sql)


def assert_same_rows(live, other_store, sql):
    for found, expected in zip_longest(live.query(sql), live.query(sql, other_store)):
        assert found == expected, (
            sql,
            [(a, b) for a, b in zip(found, expected, strict=False) if a != b][:2],
        )


def findings(live):
    """What `doctor` would find amiss."""
    found = broker_findings(load_settings(assignments=live.settings))
    return [each for each in found if each.level != "ok"]


def config_of(live, kind):
    return administer(live, lambda admin: topic_config(admin, f"{live.prefix}.{kind}"))


def create(live, kind, config, copies=1):
    """As an operator would, before the first start."""
    topic = NewTopic(f"{live.prefix}.{kind}", 5, copies, topic_configs=config)
    ((_, code, reason),) = administer(live, lambda admin: admin.create_topics([topic])).topic_errors
    assert not code, reason
    config_of(live, kind)


def save(topics, pieces, changes):
    state = [*pieces.cut(changes), CommitMarker(0, 0, "", "", 1).sealed(pieces).message()]
    commit(topics, {TopicPartition(topics.state, 0): state})


def load(topics):
    async def run():
        state, found = TopicPartition(topics.state, 0), SavedState()
        async with open_reader(topics) as reader:
            async for records in reader.read(state, await reader.span(state)):
                found.read(records)
        return found.take()[1:]

    return asyncio.run(run())
