"""Each server's archive in a run of its own, against one run of them all."""

import orjson
import pytest

from playpulse.progress import spooled
from playpulse.simulator import Game, Scenario
from schemas.settings.load import load_settings
from streams.replay import rebuild, run, stored_summaries
from streams.replay.checkpoint import Checkpoint
from tests.cli import playpulse
from tests.driving import at

OFF = "flow enjoyment sabaf forecasts walls anomalies groups patch_watch"
SETTINGS = load_settings(
    assignments=[
        *(f"{name}.enabled=false" for name in OFF.split()),
        "churn.horizon_days=1",
        "rules.setback.trigger=failure_streak",
        "rules.setback.failures=1",
        "rules.setback.holdout=0.3",
        "rules.setback.cooldown_days=0.3",
    ]
)
COMPARED = "people identities players churn_scores churn_outcomes alerts experiments sessions"


@pytest.fixture
def write(tmp_path):
    def write(name, events):
        (tmp_path / name).write_bytes(b"\n".join(map(orjson.dumps, events)))
        return str(tmp_path / name)

    return write


@pytest.fixture
def archives(write):
    scenario = Scenario(players=70, days=8, seed=5, servers=2, guests=0.5, movers=0.4)
    events = list(Game(scenario).events())[::3]
    servers = sorted({event["server"] for event in events})
    return [write(f"{s}.jsonl", [e for e in events if e["server"] == s]) for s in servers]


def replay(store, *files, replace=False):
    store.claim(run.WRITER, replace=replace)
    with spooled(files, None, False) as spool:
        return run.replay(spool, store, SETTINGS, lambda share: None)


def contents(store):
    return {
        name: sorted(map(repr, store.query(f"SELECT * FROM {name}").rows))
        for name in COMPARED.split()
    }


@pytest.mark.slow
def test_a_second_servers_archive_gives_the_results_of_one_run_even_if_cut_short(
    store, archives, monkeypatch
):
    assert not replay(store, *archives).rebuilt_people
    whole = contents(store)
    assert len(whole["alerts"]) > 50
    assert store.query("SELECT count(risk) > 20 FROM churn_scores").rows == [[1]]
    assert not replay(store, archives[0], replace=True).rebuilt_people

    monkeypatch.setattr(rebuild, "INSERT_EVERY", 1_500)
    monkeypatch.setattr(stored_summaries, "PAGE_ROWS", 700)
    save = Checkpoint.save

    def dying(checkpoint, *changed, new_people=False):
        if new_people:
            raise KeyboardInterrupt
        save(checkpoint, *changed)

    with monkeypatch.context() as patched:
        patched.setattr(Checkpoint, "save", dying)
        with pytest.raises(KeyboardInterrupt):
            replay(store, archives[1])
    again = replay(store, archives[1])
    assert (again.read, again.rebuilt_people) == (0, True)
    for name, rows in contents(store).items():
        assert rows == whole[name], name
    engine = Checkpoint(store).restore(SETTINGS.analysis())
    assert len(engine.people.game.people) == len(whole["people"])


def test_a_log_that_is_a_little_behind_gets_time_marks_and_no_rebuild(store, write):
    def visits(server, *minutes):
        return [{"ts": at(m), "server": server, "player": p} for m in minutes for p in "abc"]

    replay(store, write("first.jsonl", visits("first", 0, 600)))
    later = [*visits("second", 10), *visits("third", 20, 200), *visits("first", 5)]
    assert not replay(store, write("later.jsonl", later)).rebuilt_people
    still_open = "SELECT DISTINCT server FROM sessions WHERE open"
    assert store.query(still_open).rows == [["first"]]
    closed = (
        "SELECT DISTINCT server, received FROM summaries WHERE kind = 'closed' AND server > 's'"
    )
    assert store.query(
        f"SELECT server, toUnixTimestamp64Milli(received) FROM ({closed}) ORDER BY ALL"
    ).rows == [
        ["second", at(200)],
        ["third", at(200)],
        ["third", at(600)],
    ]


@pytest.mark.slow
def test_a_rebuild_keeps_an_upgraded_stores_alerts_and_gives_none_of_them_again(store, archives):
    replay(store, archives[0])
    # After an upgrade, filled-in summaries have serials below 0, and old rows low versions.
    store.execute("CREATE TABLE filled ENGINE = Memory AS SELECT * FROM summaries_data")
    store.execute("TRUNCATE TABLE summaries_data")
    store.execute(
        "INSERT INTO summaries_data SELECT * REPLACE (serial - 1000000 AS serial) FROM filled"
    )
    aged = "* REPLACE (concat('old', id) AS id, 7 AS version)"
    store.execute(f"INSERT INTO alerts_data SELECT {aged} FROM alerts_data")
    old = store.query("SELECT id, server, at FROM alerts WHERE id LIKE 'old%'").rows
    assert replay(store, archives[1]).rebuilt_people
    alerts = store.query("SELECT id, server, at FROM alerts").rows
    server, last = old[0][1], max(row[2] for row in old)
    assert sorted(row for row in alerts if row[1] == server and row[2] <= last) == sorted(old)
    assert len(alerts) > len(old) + 10


@pytest.mark.parametrize("dry_run", [["--dry-run"], []])
@pytest.mark.slow
def test_events_past_a_limit_fail_the_run(write, tmp_path, dry_run):
    log = write("log.jsonl", [{"ts": at(n), "player": "a", "server": f"s{n}"} for n in range(5)])
    options = ["--store", tmp_path / "store", "--set", "events.max_servers=3", *dry_run]
    done = playpulse("replay", log, *options, status=1)
    assert "3 accepted" in done.stdout
    assert "passing a limit: 2 past events.max_servers" in done.stderr
