"""A checkpoint that is not what a worker saved is refused, and the way out works."""

import orjson
import pytest
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete

from processors.play.stage import PlayStage
from schemas.errors import PlaypulseError
from schemas.event_parser import parse_event
from schemas.settings.load import load_settings
from streams.kafka.records import Message
from streams.partition.pieces import PIECE_BYTES, Pieces
from streams.partition.saved_state import CommitMarker
from tests.delivery.streaks import STREAK
from tests.live.checks import (
    commit,
    count,
    delete_topic,
    event,
    produce,
    recover,
    refusal,
    succeed,
)

ANALYSIS = load_settings(assignments=STREAK).analysis()
ZSTD_FRAME = bytes.fromhex("28b52ffd")


@pytest.fixture
def topics(live):
    live.settings += [*STREAK, "kafka.partitions=1"]
    return live.topics()


def save(topics, **more):
    stage, pieces = PlayStage(ANALYSIS), Pieces()
    stage.process(visit := parse_event(event("a")), visit.ts)
    large = {"unused": b"x" * 2 * PIECE_BYTES}
    state = pieces.cut(stage.take_changes() | large | more)
    state.append(CommitMarker(0, 0, "", topics.incarnation, 1).sealed(pieces).message())
    commit(topics, {TopicPartition(topics.state, 0): state})
    return {message.key: message.value for message in state}


def flipped(value, at=-1):
    damaged = bytearray(value)
    damaged[at] ^= 1
    return bytes(damaged)


@pytest.mark.slow
def test_any_change_to_a_checkpoint_is_refused(live, topics):
    saved = save(topics)
    player, mark = b'0:["main","characters","a"]', orjson.loads(saved[b"mark"])
    for key, value, why in [
        (player, flipped(saved[player]), "checksum is wrong"),
        (player, None, "checksum is wrong"),
        (b"1:unused", None, "checksum is wrong"),
        (b'0:["main","characters","b"]', saved[player], "checksum is wrong"),
        (b"mark", orjson.dumps(mark | {"sent": 1}), "checksum is wrong"),
        (b"mark", saved[b"mark"][:-5], "mark is unreadable"),
        (b"mark", None, "mark is missing"),
        (b"mark", b'{"format": 99}', "has format 99.*upgrade this worker"),
    ]:
        state = TopicPartition(topics.state, 0)
        commit(topics, {state: [Message(key, value)]})
        with pytest.raises(PlaypulseError, match=f"partition 0.*{why}.*delete the topics"):
            recover(topics)
        commit(topics, {state: [Message(key, saved.get(key))]})
    assert recover(topics).marker.seal == mark["seal"]


def test_a_newer_engines_checkpoint_is_refused(topics):
    save(topics, format=b"99")
    with pytest.raises(PlaypulseError, match=r"has format 99.*upgrade this worker"):
        recover(topics)


def test_a_state_topic_that_was_emptied_is_no_fresh_start(live, topics):
    save(topics)
    deletion = {TopicPartition(topics.state, 0): RecordsToDelete(-1)}
    live.configure("state", {"cleanup.policy": "delete"})
    live.administer(lambda admin: admin.delete_records(deletion))
    with pytest.raises(PlaypulseError, match="records were deleted"):
        recover(topics)


@pytest.mark.slow
def test_checkpoints_are_compressed_and_what_the_game_reads_is_not(live, topics, kafka_process):
    produce(live, [*(event(f"p{number}", xp=5) for number in range(300)), b"not an event"])
    worker = live.start_worker()
    live.wait_until_saved()
    assert worker.stop() == 0

    def on_disk(topic):
        (segment,) = (kafka_process.folder / "data" / f"{topic}-0").glob("*.log")
        return segment.read_bytes()

    written = sum(len(record.value or b"") for record in live.read("state"))
    assert len(on_disk(topics.state)) < written / 2
    (letter,) = live.read("dead-letters")
    assert letter.value in on_disk(topics.dead_letters)


@pytest.mark.slow
def test_a_byte_flipped_on_the_brokers_disk_is_refused_and_both_ways_out_work(
    live, topics, kafka_process, tmp_path
):
    produce(live, [event("a", xp=5, tags={"build": "1"}), event("b", duration=60)])
    worker = live.start_worker()
    live.wait_until_saved()
    assert worker.stop() == 0
    sessions = live.query(sql := "SELECT * FROM sessions ORDER BY player")

    (segment,) = (kafka_process.folder / "data" / f"{topics.state}-0").glob("*.log")
    with segment.open("r+b") as file:
        stored = file.read()
        file.seek(0)
        file.write(flipped(stored, stored.rindex(ZSTD_FRAME) + 20))
    message = refusal(live, "worker", "--set", "web.port=0")
    assert "corrupt on the broker's disk" in message

    export = tmp_path / "events.jsonl"
    history = "SELECT * FROM events WHERE type != 'erase' ORDER BY ts"
    export.write_text(succeed(live, "query", history, "--format", "jsonl"))

    delete_topic(live, topics.state)
    worker = live.start_worker("--replace")
    live.wait_for(worker.ready)
    live.wait_until_saved()
    assert worker.stop() == 0
    assert live.query(sql) == sessions

    # As if retention had taken the events: the store's own copy of them gives the history back.
    for topic in (topics.events, topics.state):
        delete_topic(live, topic)
    live.store += "_new"
    live.settings.append(f"store={live.store}")
    succeed(live, "send", export)
    worker = live.start_worker()
    live.wait_for(lambda: worker.ready() and count(live, "sessions") == 2)
    assert live.query(sql) == sessions
