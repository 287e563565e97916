"""A replay that 0.1.0 began, and left with rows past its checkpoint, is finished by this one."""

from collections import defaultdict
from itertools import pairwise

import pytest

from schemas.shard import FIRST_STEP
from schemas.time import DAY
from sinks.migrations.people.old_rows import millis
from sinks.store import connect, open_store
from tests.cli import playpulse, replay
from tests.releases.interrupted import (
    LOG,
    SETTINGS,
    assert_same_play,
    logged,
    spend_by_account,
    unpacked,
)

pytestmark = pytest.mark.slow

OLD = f"version < {FIRST_STEP}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = unpacked(tmp_path_factory.mktemp("resumed") / "store")
    with connect(folder) as store:
        ((stored,),) = store.query("SELECT count() FROM events").rows
    former_default = "rules.high_churn_risk.min_risk=0.5"
    summary = replay(LOG, "--store", folder, "--config", SETTINGS, "--set", former_default)
    assert 0 < summary["resumed_after"] < stored < len(logged())
    assert not summary["settings_changed"]
    return folder


@pytest.fixture
def resumed(folder):
    with open_store(folder) as store:
        yield store


def test_the_play_tables_and_people_are_those_of_this_release_alone(folder, tmp_path):
    replay(LOG, "--store", tmp_path / "alone", "--config", SETTINGS)
    assert_same_play(folder, str(tmp_path / "alone"))


def test_a_forgotten_player_comes_back_with_their_past(resumed):
    people = resumed.query("SELECT account, spend FROM people WHERE account IS NOT NULL").rows
    assert dict(people) == spend_by_account(logged())
    past = "SELECT first_seen, sessions, spend, {} FROM {} WHERE player = 'forgotten'"
    began = "2026-01-05T12:00:00.000Z"
    assert resumed.query(past.format("account", "players")).rows == [[began, 2, 10, "fay"]]
    first_tags = resumed.query(past.format("first_tags", "people")).rows
    assert first_tags == [[began, 2, 10, {"source": "ad"}]]


def test_the_model_is_warm_and_there_is_one(resumed):
    new = f"SELECT count(), count(risk) FROM churn_scores_data FINAL WHERE NOT {OLD}"
    ((scores, risks),) = resumed.query(new).rows
    assert scores == risks > 50
    assert resumed.query("SELECT server FROM models WHERE model = 'churn'").rows == [[""]]


def test_each_old_score_gets_its_true_outcome(resumed):
    sessions = defaultdict(list)
    for person, start, end in resumed.query(
        f"SELECT person, {millis('start')}, {millis('end')} FROM sessions AS s "
        "JOIN identities AS i "
        "ON s.server = i.server AND s.player = i.player AND ifNull(s.owner, '') = i.owner"
    ).rows:
        sessions[person].append((start, end))
    ((cut,),) = resumed.query(f"SELECT {millis('max(ts)')} FROM events WHERE {OLD}").rows
    pending = resumed.query(
        f"SELECT s.person, {millis('s.at')} AS scored, o.person != '', churned "
        f"FROM (SELECT * FROM churn_scores_data FINAL WHERE {OLD} AND trigger != 'cancel') AS s "
        "LEFT JOIN churn_outcomes AS o USING (server, player, at) "
        f"WHERE risk < 1 AND scored > {cut - 2 * DAY} AND player != 'tablet'"
    ).rows
    assert len(pending) > 20
    assert {churned for *_, churned in pending} == {False, True}
    for person, at, has_outcome, churned in pending:
        assert has_outcome
        assert churned != any(at < end and start <= at + 2 * DAY for start, end in sessions[person])


def test_a_person_is_scored_once_for_each_day_of_absence(resumed):
    days = resumed.query(
        f"SELECT arraySort(groupArray({millis('at')})) FROM churn_scores_data FINAL "
        f"WHERE NOT {OLD} AND trigger = 'absence' GROUP BY person"
    ).rows
    assert min(later - first for (times,) in days for first, later in pairwise(times)) >= DAY


def test_cooldowns_and_arms_go_on(resumed):
    found = resumed.query(
        f"SELECT arraySort(groupArray(({millis('at')}, {OLD}, arm))) FROM alerts_data FINAL "
        "WHERE rule = 'comeback' AND status != 'expired' GROUP BY person"
    ).rows
    across = 0
    for (alerts,) in found:
        for (before, was_old, _), (at, is_old, arm) in pairwise(alerts):
            if not is_old:
                assert at - before >= 4 * DAY
                assert arm == alerts[0][2]
                across += was_old
    assert across >= 3
    assert len(resumed.query("SELECT DISTINCT experiment FROM alerts WHERE arm != ''").rows) == 1


@pytest.mark.slow
def test_only_the_same_log_goes_on_from_the_interruption(tmp_path):
    folder, other = unpacked(tmp_path / "store"), tmp_path / "other.jsonl"
    other.write_text('{"ts": "2026-02-01T00:00:00Z", "player": "A"}\n')
    refused = playpulse("replay", other, "--store", folder, "--config", SETTINGS, status=1)
    assert "was interrupted: run it again" in refused.stderr
    assert replay(LOG, "--store", folder, "--config", SETTINGS)["resumed_after"] > 0
