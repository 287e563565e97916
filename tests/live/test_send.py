import time

import orjson
import pytest

from streams.kafka.records import NUMBER, partition_of
from tests.live.checks import event, refusal, succeed, write_log

START = 1_772_395_200


def without_marks(live):
    return [each for each in live.read("events") if ("playpulse", b"mark") not in each.headers]


def sent(live, field):
    return [orjson.loads(record.value)[field] for record in without_marks(live)]


@pytest.mark.slow
def test_worlds_go_to_the_partitions_that_kafkas_java_client_chooses(live, tmp_path):
    # From Kafka's own test of murmur2, as signed 32-bit numbers.
    hashes = {"21": -973932308, "foobar": -790332482, "a-little-bit-long-string": -985981536}
    log = write_log(tmp_path / "log.jsonl", [event("a", server=server) for server in hashes])
    succeed(live, "send", log)
    assert {record.key.decode(): record.partition for record in without_marks(live)} == {
        server: (value & 0x7FFFFFFF) % 5 for server, value in hashes.items()
    }


@pytest.mark.slow
def test_logs_are_sorted_unless_as_logged(live, tmp_path):
    log = write_log(tmp_path / "log.jsonl", [event(f"p{n}", ts=START + n) for n in (2, 0, 1)])
    succeed(live, "send", log)
    succeed(live, "send", log, "--as-logged")
    assert sent(live, "player") == ["p0", "p1", "p2", "p2", "p0", "p1"]


@pytest.mark.slow
def test_every_partition_gets_the_time_marks_and_a_later_log_has_higher_numbers(live, tmp_path):
    visits = [event(f"p{n}", ts=START + seconds) for n, seconds in enumerate([0, 1, 2, 70, 71])]
    for _ in range(2):
        succeed(live, "send", write_log(tmp_path / "log.jsonl", visits))
    # The first mark is for the new minute, and the second ends the chunk.
    marks = [b"%d" % ((START + 70) * 1000), b"0"]
    home = [*visits[:3], marks[0], *visits[3:], marks[1]]
    numbered = [each for each in live.read("events") if NUMBER in dict(each.headers)]
    for partition in range(5):
        own = [each for each in numbered if each.partition == partition]
        expected = home if partition == partition_of("main", 5) else marks
        assert [each.value for each in own] == expected * 2
        numbers = [dict(each.headers)[NUMBER] for each in own]
        assert numbers == sorted(set(numbers))


@pytest.mark.slow
def test_speed_spaces_the_events(live, tmp_path):
    log = write_log(tmp_path / "log.jsonl", [event("a", ts=START + n * 600) for n in range(4)])
    began = time.time()
    succeed(live, "send", log, "--speed", 600)
    appended = [record.timestamp / 1000 for record in without_marks(live)]
    assert appended[-1] - began > 3
    assert appended[-1] - appended[0] > 1
    assert "above 0" in refusal(live, "send", log, "--speed", "nan", status=2)


@pytest.mark.slow
def test_the_summary_counts_every_record(live, tmp_path):
    log = write_log(tmp_path / "log.jsonl", [event("a"), b"{", b"x" * 3_000_000, event("b")])
    summary = succeed(live, "send", log)
    assert summary.startswith(f"4 read: 2 sent to {live.prefix}.events, 2 sent as dead letters")
    assert f"{log}:2" in summary
    assert len(without_marks(live)) == 4


def test_a_log_with_no_event_is_not_sent(live, tmp_path):
    log = write_log(tmp_path / "log.jsonl", [b'{"pid": "a", "time": 1772395200}'] * 3)
    assert "every record was rejected" in refusal(live, "send", log)
    assert live.read("events") == []
