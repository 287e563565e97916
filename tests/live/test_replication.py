"""Three real brokers, whose defaults would lose data, and of which one may be down."""

import asyncio
import shutil
from contextlib import contextmanager
from signal import SIGCONT, SIGSTOP

import pytest
from aiokafka import TopicPartition

from schemas.errors import PlaypulseError
from schemas.settings.load import load_settings
from scripts import servers
from scripts.deployment import Deployment
from streams.kafka.admin import brokers
from streams.kafka.reader import open_reader
from streams.kafka.topics import open_topics
from streams.partition.pieces import Pieces
from tests.live.checks import config_of, create, findings, load, recover, save
from tests.live.proxy import hiding_broker_settings, proxy
from tests.servers import installed

pytestmark = pytest.mark.slow

UNSAFE_DEFAULTS = "log.cleanup.policy=compact\nunclean.leader.election.enable=true\n"
APPEND_TIME = {"message.timestamp.type": "LogAppendTime"}


@pytest.fixture(scope="module")
def cluster():
    with installed(servers.kafka_cluster, UNSAFE_DEFAULTS) as started:
        yield started


@pytest.fixture
def live(cluster, tmp_path):
    with Deployment(cluster[1].address, "unused", tmp_path) as deployment:
        deployment.wait_for(lambda: listed(deployment) == 3)
        yield deployment


def listed(live):
    async def count(admin):
        return len(brokers(admin))

    return live.administer(count)


def copies(live, **options):
    topics = asyncio.run(open_topics(load_settings(assignments=live.settings), **options))
    return [facts.copies for facts in topics.facts.values()]


@contextmanager
def down(broker):
    broker.kill()
    try:
        yield
    finally:
        broker.start()


def test_new_topics_do_not_take_unsafe_defaults(live):
    assert copies(live) == [3] * 7
    config = config_of(live, "events")
    names = "cleanup.policy", "unclean.leader.election.enable", "min.insync.replicas"
    assert [config[name] for name in names] == ["delete", "false", "2"]
    assert findings(live) == []


def test_unsafe_defaults_of_an_existing_topic_are_refused(live):
    create(live, "events", APPEND_TIME, copies=3)
    with pytest.raises(PlaypulseError, match=r"cleanup\.policy=delete.*election\.enable=false"):
        live.topics()
    (warning,) = [each for each in findings(live) if "min.insync.replicas=1" in each.detail]
    assert warning.level == "warning"


def test_a_later_topic_has_as_many_copies_as_the_first(live):
    live.settings.append("kafka.replication=2")
    assert copies(live) == [2] * 7
    live.settings.pop()
    assert copies(live, sending=True) == [2] * 8
    assert {each.detail.split(" has ")[1] for each in findings(live)} == {
        "a replication factor of 2, on 3 brokers"
    }


def test_a_broker_that_is_down_does_not_lower_the_copies(live, cluster):
    with down(cluster[3]):
        # For some seconds the dead broker is still listed, which must not fail a command.
        assert listed(live) == 3
        for _ in range(10):
            assert {each.level for each in findings(live)} == {"warning"}
        live.wait_for(lambda: listed(live) == 2)
        assert copies(live, sending=True) == [3] * 8
        found = findings(live)
    assert "2 of 3 brokers answer" in found[0].detail
    assert sum("out of sync" in each.detail and "[3]" in each.remedy for each in found) == 8


def test_clients_go_on_when_the_one_broker_that_was_named_falls_silent(live, cluster):
    topics = live.topics()
    replicas = topics.facts[topics.events].replicas
    tp = TopicPartition(topics.events, next(n for n, p in enumerate(replicas) if p.leader != 1))

    async def span():
        async with open_reader(topics) as reader:
            return await reader.span(tp)

    cluster[1].process.send_signal(SIGSTOP)
    try:
        live.broker = cluster[2].address
        live.wait_for(lambda: listed(live) == 2)
        assert [asyncio.run(span()) for _ in range(10)] == [range(0)] * 10
    finally:
        cluster[1].process.send_signal(SIGCONT)


def test_the_copy_of_a_broker_that_missed_a_tombstone_is_refused_and_can_be_mended(live, cluster):
    topics, pieces = live.topics(), Pieces()
    config = {"cleanup.policy": "compact", "segment.ms": "1", "delete.retention.ms": "0"}
    config |= {"min.cleanable.dirty.ratio": "0", "unclean.leader.election.enable": "false"}
    live.configure("state", config)
    assert ["delete.retention.ms=0" in each.detail for each in findings(live)] == [True]
    live.settings.append(f"broker={topics.cluster}")
    live.broker = str(topics.cluster)

    def replicas():
        return live.topics().facts[topics.state].replicas[0]

    def tombstone_is_gone():
        save(topics, pieces, {"kept": b"1"})
        return b"0:gone" not in {record.key for record in live.read("state")}

    def lead_again(node):
        """Kafka elects the first copy that is in sync, and this one's is the first."""
        live.wait_for(lambda: len(replicas().in_sync) == 3)
        if (leader := replicas().leader) != node:
            with down(cluster[leader]):
                live.wait_for(lambda: replicas().leader == node)
        live.wait_for(lambda: len(replicas().in_sync) == 3)

    save(topics, pieces, {"kept": b"1", "gone": b"2"})
    with down(cluster[absent := replicas().assigned[0]]):
        live.wait_for(lambda: absent not in replicas().in_sync)
        save(topics, pieces, {"gone": None})
        live.wait_for(tombstone_is_gone, pause=1)
    lead_again(absent)
    with pytest.raises(PlaypulseError, match=r"checksum is wrong.*only its copy may be wrong"):
        recover(topics)

    with down(cluster[absent]):
        live.wait_for(lambda: absent not in replicas().in_sync)
        for folder in cluster[absent].folder.glob(f"data/{topics.state}-*"):
            shutil.rmtree(folder)
    lead_again(absent)
    assert load(topics)[0] == {"kept": b"1"}


def test_a_cluster_whose_other_brokers_were_never_up_is_refused(tmp_path):
    with installed(servers.kafka_server, (), "transaction.state.log.replication.factor=3") as alone:
        live = Deployment(alone.address, "unused", tmp_path)
        with pytest.raises(PlaypulseError, match=r"only 1 .* count on 3.*kafka\.replication=1"):
            live.topics()
        with proxy(alone.address, hiding_broker_settings) as guarded:
            live.settings.append(f"broker={guarded}")
            with pytest.raises(PlaypulseError, match="does not say how many"):
                live.topics()
            live.settings.append("kafka.replication=1")
            assert copies(live) == [1] * 7
