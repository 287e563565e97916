"""A store of 0.1.0 that is only opened, as by a query or the dashboard, already counts people."""

import pytest

from playpulse.experiments.effects import measure_effects
from playpulse.reports.game import describe_game
from processors.people.person import person_id
from processors.people.stage import PeopleStage
from schemas.settings.load import load_settings
from schemas.tables.people import PersonRow
from schemas.tables.summaries import Summary
from sinks.connection import StoreError
from sinks.migrations.people.old_rows import millis
from sinks.store import Store, connect, open_store
from tests.releases.freeze import contents
from tests.releases.interrupted import SETTINGS, logged, spend_by_account, unpacked

FILLED = "people identities player_risks clocks summaries events sessions alerts churn_scores"
TOTALS = (
    "account characters first_seen last_seen online sessions seconds purchases spend first_tags"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = unpacked(tmp_path_factory.mktemp("opened") / "store")
    open_store(folder).close()
    return folder


@pytest.fixture
def opened(folder):
    with open_store(folder) as store:
        yield store


def filled(store):
    names = FILLED.split()
    return contents(store, {n: store.query(f"SELECT * FROM {n} LIMIT 0").columns for n in names})


def test_accounts_are_joined_across_servers_with_their_spend(opened):
    ((newest,),) = opened.query(f"SELECT {millis('max(ts)')} FROM events").rows
    stored = [event for event in logged() if event["ts"] <= newest]
    people = opened.query("SELECT account, spend FROM people WHERE account IS NOT NULL").rows
    assert dict(people) == spend_by_account(stored)
    assert len(people) == len(dict(people))
    servers = opened.query("SELECT uniqExact(server) FROM identities GROUP BY person").rows
    assert max(servers) > [1]
    clocks = opened.query(f"SELECT server, {millis('newest')} FROM clocks").rows
    assert dict(clocks) == {"": newest} | {event["server"]: event["ts"] for event in stored}


def test_a_placeholder_joins_nobody_and_an_erased_player_is_not_back(opened):
    nameless = opened.query("SELECT person FROM people WHERE account IS NULL").rows
    assert sorted(nameless) == sorted([person_id(None, "ashfall", f"nameless{n}")] for n in (1, 2))
    for table in ("people", "identities", "player_risks", "summaries"):
        assert not opened.query(f"SELECT 1 FROM {table}_data WHERE player = 'erased'").rows


def test_its_experiment_is_reported_without_probabilities_or_segments(opened):
    (effect,) = measure_effects(opened, describe_game(opened)).experiments
    assert effect.settings["holdout"] == effect.holdout > 0
    assert (effect.segments, effect.variants) == ([], {})
    firsts = opened.query(
        "SELECT arm, count(), countIf(toUnixTimestamp64Milli(until) <= %(now)s) "
        "FROM experiment_enrolments GROUP BY arm",
        {"now": describe_game(opened).now},
    ).rows
    arms = {"treated": effect.treated, "held_out": effect.held_out}
    assert {name: (arm.enrolled, arm.measured) for name, arm in arms.items()} == {
        name: (enrolled, over) for name, enrolled, over in firsts
    }


def test_a_shared_character_is_two_people(opened):
    owners = "SELECT owner FROM sessions_data WHERE player = 'tablet' ORDER BY start"
    assert opened.query(owners).rows == [[None], ["ann"], ["bob"], ["ann"], ["bob"]]
    totals = "SELECT account, sessions, seconds, spend FROM people WHERE player = 'tablet'"
    assert sorted(opened.query(totals).rows) == [["ann", 3, 1620, 15], ["bob", 2, 1080, 10]]
    scored = "SELECT person FROM churn_scores WHERE player = 'tablet' AND trigger = 'session_end'"
    ann, bob = [person_id("ann")], [person_id("bob")]
    assert opened.query(f"{scored} ORDER BY at").rows == [ann, ann, bob, ann, bob]
    assert opened.query("SELECT person FROM players WHERE player = 'tablet'").rows == [bob]
    assert not opened.query("SELECT 1 FROM alerts WHERE player != '' AND person IS NULL").rows


def test_the_people_stage_can_be_rebuilt_from_the_summaries(opened):
    times = ", ".join(f"{millis(name)} AS {name}" for name in ("at", "ts", "received"))
    found = opened.query(f"SELECT * REPLACE ({times}) FROM summaries ORDER BY at, server, serial")
    stage = PeopleStage(load_settings(SETTINGS).analysis())
    for row in found.dicts():
        stage.process(Summary(**row))
    rebuilt = {row.person: row for row in stage.take_rows()[PersonRow]}

    times = ", ".join(f"{millis(name)} AS {name}" for name in ("first_seen", "last_seen"))
    people = opened.query(f"SELECT * REPLACE ({times}) FROM people").dicts()
    assert {row["person"] for row in people} == rebuilt.keys()
    for row in people:
        # The people stage hears how far a session got only when it closes.
        for name in set(TOTALS.split()) - ({"last_seen"} if row["online"] else set()):
            assert getattr(rebuilt[row["person"]], name) == pytest.approx(row[name]), name
    assert any(row.risk is not None for row in rebuilt.values())


def test_release_0_1_0_can_store_no_further_event(opened):
    with pytest.raises(StoreError, match="release_0_1_0_must_stop_writing"):
        opened.execute("INSERT INTO events_data (ts, player, version) VALUES (now(), 'A', 99999)")


@pytest.mark.slow
def test_a_migration_that_is_cut_short_anywhere_is_finished_by_the_next(
    folder, tmp_path, monkeypatch
):
    with open_store(folder) as store:
        expected = filled(store)
    other, done, execute = unpacked(tmp_path / "store"), set(), Store.execute

    def fail_once_after_each(store, sql, params=None):
        execute(store, sql, params)
        if sql not in done and ("INSERT INTO" in sql or "DROP COLUMN" in sql):
            done.add(sql)
            raise KeyboardInterrupt

    monkeypatch.setattr(Store, "execute", fail_once_after_each)
    while True:
        try:
            store = open_store(other)
            break
        except KeyboardInterrupt:
            continue
    with store:
        assert len(done) >= 12
        assert filled(store) == expected


@pytest.mark.slow
def test_totals_outlast_the_events_and_sessions_that_have_expired(folder, tmp_path):
    totals = "SELECT account, first_seen, sessions, seconds, purchases, round(spend, 6) FROM people"
    totals += " WHERE player != 'tablet' ORDER BY person"
    with open_store(folder) as store:
        expected = store.query(totals).rows
    other = unpacked(tmp_path / "store")
    with connect(other) as store:
        for table, column in (("events", "ts"), ("sessions", "end")):
            store.execute(
                f"ALTER TABLE {table}_data DELETE WHERE {column} < '2026-01-13' "
                "SETTINGS mutations_sync = 2"
            )
    with open_store(other) as store:
        assert store.query(totals).rows == expected
