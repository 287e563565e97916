import csv
import gzip
import random
from datetime import datetime

import orjson
import pytest

from playpulse.progress import spooled
from playpulse.simulator import Game, Scenario
from schemas.errors import PlaypulseError
from schemas.settings.load import load_settings
from schemas.tables import all_tables
from streams.replay import feed, run
from streams.replay.checkpoint import Checkpoint
from tests.cli import playpulse, query, replay
from tests.driving import at
from tests.oracles import sessions_by_definition

SETTINGS = load_settings(assignments=["churn.horizon_days=2", "replay.checkpoint_seconds=0"])


@pytest.fixture(scope="module")
def lines():
    return list(Game(Scenario(players=80, days=8, seed=5, servers=2)).lines())


@pytest.fixture
def write(tmp_path):
    def write(name, lines):
        (tmp_path / name).write_bytes(b"".join(lines))
        return str(tmp_path / name)

    return write


def replay_here(store, *files, replace=False, report=lambda share: None):
    store.claim(run.WRITER, replace=replace)
    with spooled(files, None, False) as spool:
        return run.replay(spool, store, SETTINGS, report)


def contents(store):
    names = [table.name for table in all_tables()]
    return {name: sorted(map(repr, store.query(f"SELECT * FROM {name}").rows)) for name in names}


@pytest.mark.slow
def test_daily_archives_give_the_result_of_one_run_and_a_repeat_changes_nothing(
    store, write, lines
):
    replay_here(store, write("all.jsonl", lines))
    whole = contents(store)
    third = len(lines) // 3
    parts = [write(f"{n}.jsonl", lines[n * third : (n + 1) * third]) for n in range(4)]
    for number, part in enumerate(parts):
        replay_here(store, part, replace=number == 0)
    renamed = write("copy.jsonl.gz", [gzip.compress(b"".join(lines[:third]))])
    again = replay_here(store, renamed)
    assert (again.read, again.already_replayed) == (0, [renamed])
    assert contents(store) == whole


def test_a_log_that_has_grown_is_read_from_where_it_ended(store, write):
    lines = [orjson.dumps({"ts": at(minute), "player": "A"}) + b"\n" for minute in range(9)]
    accepted = [
        replay_here(store, write("log.jsonl", lines[:end])).accepted for end in (2, 5, 9, 5)
    ]
    assert accepted == [2, 3, 4, 0]
    assert store.query("SELECT tasks FROM sessions").rows == [[9]]


@pytest.mark.slow
@pytest.mark.parametrize("step", ["between checkpoints", "inside a checkpoint"])
def test_an_interrupted_replay_resumes(store, write, lines, monkeypatch, step):
    log = write("all.jsonl", lines)
    replay_here(store, log)
    whole = contents(store)
    monkeypatch.setattr(feed, "BATCH", len(lines) // 3 + 1)
    commit = Checkpoint.commit

    def crash_in_second_checkpoint(checkpoint):
        if step == "inside a checkpoint" and checkpoint.progress.generation == 2:
            raise KeyboardInterrupt
        commit(checkpoint)

    def crash_in_second_batch(share):
        if step == "between checkpoints" and share > 0.5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "commit", crash_in_second_checkpoint)
        replay_here(store, log, replace=True, report=crash_in_second_batch)
    with pytest.raises(PlaypulseError, match=r"all.jsonl into this store was interrupted"):
        replay_here(store, write("other.jsonl", lines[:5]))
    assert replay_here(store, log).resumed_after == feed.BATCH
    assert contents(store) == whole


@pytest.mark.slow
def test_a_backfill_of_many_years_makes_few_parts(store, write):
    days = [{"ts": at(days=-day), "player": "A"} for day in range(0, 3700, 5)]
    summary = replay_here(store, write("years.jsonl", [orjson.dumps(day) + b"\n" for day in days]))
    parts = "SELECT count(), uniqExact(partition) FROM system.parts WHERE table = 'events_data'"
    ((count, months),) = store.query(parts).rows
    assert summary.accepted == 740
    assert count == months > 100


@pytest.mark.slow
def test_bad_lines_become_dead_letters_and_the_rest_go_on(tmp_path, write):
    good = [orjson.dumps({"ts": at(m), "player": "A", "id": str(m)}) + b"\n" for m in range(9)]
    random.Random(1).shuffle(good)
    bad = [b'{"ts": 1772395380\n', b'{"ts": "2150-01-01T00:00:00Z", "player": "B"}\n']
    log, store = write("log.jsonl", [*good[:2], *bad, *good[1:]]), tmp_path / "store"

    assert (
        "log.jsonl:4: in the future"
        in playpulse("replay", log, "--dry-run", "--store", store).stdout
    )
    assert not store.exists()
    summary = replay(log, "--store", store)
    counts = [
        summary[name] for name in ("read", "accepted", "duplicates", "rejected", "skipped", "late")
    ]
    assert counts == [12, 9, 1, 2, 0, 0]
    assert query(store, "SELECT origin, cause, raw FROM dead_letters ORDER BY origin") == [
        {"origin": f"{log}:3", "cause": "not JSON", "raw": bad[0].decode().strip()},
        {"origin": f"{log}:4", "cause": "in the future", "raw": bad[1].decode().strip()},
    ]
    table = playpulse("query", "SELECT tasks, end FROM sessions", "--format=csv", "--store", store)
    assert table.stdout == "tasks,end\n9,2026-03-01T20:08:00.000Z\n"


def test_a_replay_that_rejects_everything_fails_and_says_why(write):
    log = write("log.jsonl", [b'{"ts": 1772395380, "user": "A"}\n'])
    assert "no player" in playpulse("replay", log, "--dry-run", status=1).stderr


def test_the_same_log_through_another_mapping_is_refused(store, write):
    log = write("log.csv", [b"when,a,b\n1772395380,A,B\n"])
    store.claim(run.WRITER)

    def replay_with(column):
        mapping = write(f"{column}.toml", [f'[fields]\nts = "when"\nplayer = "{column}"'.encode()])
        with spooled([log], mapping, False) as spool:
            return run.replay(spool, store, SETTINGS, lambda share: None)

    assert replay_with("a").accepted == 1
    with pytest.raises(PlaypulseError, match="would count twice"):
        replay_with("b")


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["replay", "absent.jsonl"], 1, "absent.jsonl"),
        (["replay", "x", "--set", "sessions.idle=5"], 2, "sessions.idle"),
        (["query", "SELECT 1", "--store", "absent"], 1, "no store at absent"),
    ],
)
def test_a_mistake_is_one_line(args, status, message):
    (line,) = playpulse(*args, status=status).stderr.splitlines()
    assert message in line


def test_a_store_is_not_replayed_into_itself(store):
    refusal = playpulse("replay", f"{store.name}/", "--store", store.name, status=2)
    assert "into itself" in refusal.stderr


@pytest.mark.slow
def test_the_sessions_of_a_real_log_follow_the_definition(real_data, clickhouse_url):
    def millis(text):
        return round(datetime.fromisoformat(text).timestamp() * 1000)

    log = real_data / "eve-online.csv.gz"
    with gzip.open(log, "rt") as file:
        rows = list(csv.reader(file))[1:]
    expected = sessions_by_definition((pid, millis(start), millis(end)) for pid, start, end in rows)
    mapping = "examples/mappings/eve-online.toml"
    summary = replay(
        log, "--mapping", mapping, "--store", clickhouse_url, "--set", "churn.enabled=false"
    )
    assert (summary["accepted"], summary["cut"]) == (93_388, 1_442)
    found = query(clickhouse_url, "SELECT player, start, end FROM sessions ORDER BY player, start")
    assert [(row["player"], millis(row["start"]), millis(row["end"])) for row in found] == expected
