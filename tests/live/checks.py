"""What the live tests do to Kafka, and what they expect to find afterwards."""

import asyncio
import time
from itertools import zip_longest

import orjson
from aiokafka import AIOKafkaProducer

from schemas.tables import all_tables
from sinks.store import open_store
from streams.live.as_logged import replay_topic
from streams.live.producer import Transactions
from streams.live.seams import describe_topic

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
        owner = Transactions(topics, 0)
        try:
            await owner.fence()
            for messages in transactions:
                await owner.commit(messages, {})
        finally:
            await owner.close()

    asyncio.run(run())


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
    (message,) = [line for line in done.stderr.splitlines() if " INFO " not in line]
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


def assert_equals_the_topic_as_logged(live):
    """Every table, against fresh engines that never stopped. The workers must have stopped."""

    async def run(topics, until, store):
        engines = {id(engine): engine async for engine in replay_topic(topics, until)}
        for engine in engines.values():
            store.insert(engine.take_rows())

    other = f"{live.store}_as_logged"
    with open_store(other) as store:
        asyncio.run(run(live.topics(), live.saved(), store))
    assert_same_tables(live, other)


def assert_same_tables(live, other_store, but="nothing"):
    # An endpoint's answers are no part of the log.
    for table in (table for table in all_tables() if table.name != "deliveries"):
        key = ", ".join(f"`{column}`" for column in table.key)
        sql = f"SELECT * EXCEPT {but} FROM {table.name} ORDER BY {key}"
        assert_same_rows(live, other_store, sql)


def assert_same_rows(live, other_store, sql):
    for found, expected in zip_longest(live.query(sql), live.query(sql, other_store)):
        assert found == expected, sql
