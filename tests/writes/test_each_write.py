"""Each write of a command fails in turn. It exits 1, and a second run finishes the job."""

import orjson
import pytest

from playpulse.simulator import Game, Scenario
from sinks.store import open_store
from streams.replay import feed
from tests.writes.faults import Writes, contents, keep_copy, watching

COMMITS = ("INSERT INTO store_notes", "INSERT INTO replay_state", "INSERT INTO erasures")


@pytest.fixture
def writes(monkeypatch):
    return Writes(monkeypatch)


@pytest.fixture
def events():
    return list(Game(Scenario(players=8, days=2, seed=3)).events())[:150]


@pytest.fixture
def replay(events, location, tmp_path, monkeypatch):
    """A run with two checkpoints on its way, an erasure, and dead letters on both sides of that."""
    monkeypatch.setattr(feed, "BATCH", len(events) // 3 + 2)
    leaver, middle = events[0]["player"], len(events) // 2
    order = {"ts": events[middle]["ts"], "player": leaver, "type": "erase"}
    order["server"] = events[0].get("server")
    bad = [{"player": leaver}, {"player": "somebody else"}]
    lines = [*events[:middle], *bad, order, *events[middle:], *bad]
    # A folder is read without a fork, which this process's threads would not survive.
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/log.jsonl").write_bytes(b"\n".join(map(orjson.dumps, lines)))
    return "replay", tmp_path / "logs", "--store", location, "--set", "replay.checkpoint_seconds=0"


def fail_in_turn(writes, store, command, every=1, seen=contents):
    """Returns the writes of an undisturbed run."""
    put_back = keep_copy(store)
    assert writes.run(*command).exit_code == 0
    made, expected = list(writes.made), seen(store)
    # Clean-ups store nothing and are all alike, so those of one table stand for the others.
    alike = [w for w in made if "DROP PARTITION" in w and "TABLE events_data" not in w]
    cases = [(number, False) for number, write in enumerate(made) if write not in alike]
    cases += [(number, True) for number, write in enumerate(made) if write in COMMITS]
    failed = 0
    for number, applied in cases[every // 2 :: every]:
        put_back()
        done = writes.run(*command, failing=number, applied=applied)
        # The number of a folder's clean-ups depends on timing, so this run may have fewer writes.
        if len(writes.made) <= number:
            continue
        failed, write = failed + 1, writes.made[number]
        assert (done.exit_code, "Error: " in done.stderr) == (1, True), write
        assert writes.run(*command).exit_code == 0, write
        assert seen(store) == expected, write
    assert failed >= 0.9 * len(cases[every // 2 :: every]) - 1 and failed
    return made


# Both kinds of store are given the same writes, so a server fails only a sample of them.
@pytest.mark.parametrize(
    ("location", "every"),
    [
        ("embedded", 61),
        ("server", 61),
        pytest.param("embedded", 1, marks=pytest.mark.slow),
        pytest.param("server", 7, marks=pytest.mark.slow),
    ],
    indirect=["location"],
)
@pytest.mark.slow
def test_a_replay_with_checkpoints(writes, location, replay, every):
    with watching(location) as store:
        made = fail_in_turn(writes, store, replay, every)
        assert store.query("SELECT DISTINCT player FROM dead_letters").rows == [["somebody else"]]
    assert made.count("INSERT INTO replay_state") == 3
    assert any(write.startswith("ALTER TABLE events_data DELETE") for write in made)


@pytest.mark.slow
def test_a_replay_that_replaces_another(writes, location, replay):
    with watching(location) as store:
        assert writes.run(*replay).exit_code == 0
        # Once the tables are emptied, the writes are those that the test above fails one by one.
        made = fail_in_turn(writes, store, (*replay, "--replace"), every=11)
    assert any(write.startswith("TRUNCATE") for write in made)


@pytest.mark.slow
def test_the_erasure_of_an_account(writes, location, replay, events):
    leaver = next(event for event in events if event["account"] != events[0]["account"])

    def seen(store):
        """A second try is a second order, which moves versions on and leaves a trace of its own."""
        keys = store.query("SELECT DISTINCT key FROM replay_state ORDER BY key").rows
        state = [key for (key,) in keys if '"erasures"' not in key]
        naming = [row for row in contents(store) if f'"{leaver["player"]}"' in row[1]]
        return state, naming, store.query("SELECT uniqExact(digest) FROM erasures").rows

    with watching(location) as store:
        assert writes.run(*replay).exit_code == 0
        assert seen(store)[1]
        command = "erase", "--account", leaver["account"], "--store", location
        fail_in_turn(writes, store, command, every=3, seen=seen)
        assert not seen(store)[1]


@pytest.mark.slow
def test_making_a_new_store(writes, location, replay):
    """Each run fails a write that has not failed yet, among the tables that the last has left."""
    undisturbed = f"{location}_undisturbed"
    assert writes.run(*replay[:3], undisturbed, *replay[4:]).exit_code == 0
    with open_store(undisturbed) as store:
        expected = contents(store)
    note, failed = "INSERT INTO store_notes", set()
    for stage in ("ALTER TABLE dead_letters_data", "CREATE OR REPLACE VIEW"):
        failed.clear()
        while note not in failed:
            assert writes.run(*replay, failing=lambda write: write not in failed).exit_code == 1
            failed.add(writes.picked)
        assert any(write.lstrip().startswith(stage) for write in failed)
        # The note that ends this stage is written, and the run fails just after it.
        assert writes.run(*replay, failing=note.__eq__, applied=True).exit_code == 1
    assert writes.run(*replay).exit_code == 0
    with open_store(location) as store:
        assert contents(store) == expected
