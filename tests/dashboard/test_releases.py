"""The Releases page's figures, against what truly happened in a game with a patch."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from statistics import mean

import pytest

from playpulse.reports.releases import happenings, study
from tests.dashboard import patch_day
from tests.dashboard.patch_day import NEW, OLD, PATCHES
from tests.dashboard.sites import client_of, event, rows_of

VISITS = patch_day.visits()
NOW = max(one.end for one in VISITS)
DAY, WEEK, IDLE = timedelta(days=1), timedelta(days=7), timedelta(minutes=30)
RELEASED = {
    platform: min(one.start for one in VISITS if (one.platform, one.build) == (platform, NEW))
    for platform in PATCHES
}
MEASURES = ("adoption", "errors", "failures", "sessions", "d1", "revenue")
SIDES = {"before": WEEK, "after": timedelta()}


@pytest.fixture(scope="module")
def game_rows():
    events = list(patch_day.events(VISITS, "version"))
    # A filter may name only a tag that the log has.
    events[0]["tags"] |= {"country": "BR"}
    return rows_of(events, "patch_watch.build_tag=version")


@pytest.fixture
def client(store, game_rows):
    store.execute("SYSTEM STOP MERGES")
    for _ in range(2):
        store.insert(game_rows)
    with client_of(store) as client:
        yield client


def ask(client, path, **params):
    answer = client.get(f"/api/releases/{path}".rstrip("/"), params=params)
    assert answer.status_code == 200, answer.text
    return answer.json()


def rows(client, path, **params):
    return {row["name"]: row for row in ask(client, path, **params)["rows"]}


def compared(side):
    """The visits on that side's build, in the hours since the patch or a week before them."""
    return [
        one
        for one in VISITS
        if (one.build == NEW) == (side == "after")
        and one.end >= RELEASED[one.platform] - SIDES[side]
        and one.start <= NOW - SIDES[side]
    ]


def within(one, side):
    return RELEASED[one.platform] <= one.start + SIDES[side] <= NOW


def player_day(one, side, moment):
    return one.person, (moment + SIDES[side] - RELEASED[one.platform]) // DAY


def test_builds_their_periods_and_their_spread(client):
    newest, *older = ask(client, "")
    assert (newest["build"], newest["day"]) == (NEW, "2026-03-10")
    assert {(one["build"], one["released"]) for one in older} == {(b, None) for b in OLD.values()}
    assert {
        one["platform"]: (datetime.fromisoformat(one["released"]), one["previous"])
        for one in newest["platforms"]
    } == {platform: (RELEASED[platform], OLD[platform]) for platform in OLD}
    assert ask(client, "", tag="platform:ios")[0]["day"] == "2026-03-11"

    for period in ask(client, "sessions")["periods"]:
        since, earlier = map(datetime.fromisoformat, (period["since"], period["previous_since"]))
        assert (since, since - earlier) == (RELEASED[period["platform"]], WEEK)
        assert (period["previous"], period["match"]) == (OLD[period["platform"]], "weekdays")

    spread = ask(client, "days")
    truth = Counter((one.build, one.end.date().isoformat()) for one in VISITS)
    for one in spread["builds"]:
        assert one["people"] == [truth[one["build"], day] for day in spread["days"]]

    adopted = rows(client, "adoption")["adoption"]["after"]
    active = [one for one in VISITS if one.end >= RELEASED[one.platform]]
    assert adopted["people"] == len({one.person for one in active})
    assert adopted["count"] == len({one.person for one in active if one.build == NEW})


@pytest.mark.slow
def test_the_counts_are_true_and_only_the_planted_faults_are_found(client):
    errors, stages, money, length, d1 = (
        rows(client, path) for path in ("errors", "failures", "revenue", "sessions", "d1")
    )
    active = {(one.person, one.start.date()) for one in VISITS}
    for side, back in SIDES.items():
        played = compared(side)
        days = {
            player_day(one, side, min(max(moment, RELEASED[one.platform] - back), NOW - back))
            for one in played
            for moment in (one.start, one.end)
        }
        whole = [one for one in played if within(one, side)]
        for name in ("Lag", "Shop"):
            had = {player_day(one, side, one.start) for one in whole if name in one.errors}
            given = errors[name][side]
            assert (given["count"], given["out_of"]) == (len(had), len(days))
            assert given["affected"] == len({person for person, _ in had})
            assert given["people"] == len({one.person for one in played})
        assert money["revenue"][side]["count"] == sum(one.paid for one in whole) > 0
        assert money["revenue"][side]["out_of"] == len(days)

        for stage in ("cave", "gate"):
            tries = defaultdict(list)
            for one in whole:
                tries[one.person] += [lost for task, lost in one.attempts if task == stage]
            given = stages[stage][side]
            assert given["count"] == sum(map(sum, tries.values()))
            assert given["out_of"] == sum(map(len, tries.values()))
            assert given["value"] == pytest.approx(mean(map(mean, tries.values())))

        over = [one.end - one.start for one in whole if one.end + IDLE <= NOW - back]
        assert length["minutes"][side]["out_of"] == len(over)
        assert length["minutes"][side]["value"] == pytest.approx(mean(t.seconds / 60 for t in over))

        judged = (NOW - DAY - back).date()
        new = [one for one in whole if one.joined == one.start and one.start.date() < judged]
        returned = [(one.person, (one.start + DAY).date()) in active for one in new]
        assert (d1["d1"][side]["count"], d1["d1"][side]["out_of"]) == (sum(returned), len(new))
        assert new

    assert (list(errors), list(stages)) == ([None, "Shop", "Lag"], [None, "gate", "cave"])
    assert errors["Shop"]["verdict"] == stages["gate"]["verdict"] == "higher"
    assert errors["Lag"]["verdict"] == stages["cave"]["verdict"] == "unclear"
    assert stages["gate"]["change"]["low"] < 0.7 < stages["gate"]["change"]["high"]
    assert d1["d1"]["verdict"] == "thin"
    # The keen play longer and pay more, and they updated first.
    for row in (length["minutes"], money["revenue"]):
        assert row["after"]["value"] > 1.2 * row["before"]["value"]
        assert row["verdict"] in ("unclear", "unconfirmed")


@pytest.mark.slow
def test_filters_choices_and_samples(client, monkeypatch):
    on_ios = ask(client, "errors", tag=["platform:ios", "version:1.0"])
    assert [period["platform"] for period in on_ios["periods"]] == ["ios"]
    people = {one.person for one in compared("after") if one.platform == "ios"}
    assert on_ios["rows"][0]["after"]["people"] == len(people)
    assert rows(client, "failures", tag="country:nowhere")[None]["after"]["people"] == 0

    beside = ask(client, "sessions", against=OLD["ios"])["periods"]
    assert {one["platform"]: one["previous"] for one in beside} == {"pc": None, "ios": OLD["ios"]}
    alone = rows(client, "sessions", build=OLD["pc"])["minutes"]
    assert (alone["change"], alone["before"]["people"]) == (None, 0)
    assert "no build '9'" in client.get("/api/releases/d1?build=9").json()["detail"]

    monkeypatch.setattr(study, "SESSIONS", 300)
    monkeypatch.setattr(happenings, "ATTEMPTS", 700)
    for path in ("errors", "failures"):
        answer = client.get(f"/api/releases/{path}")
        assert "a fixed sample of one" in answer.headers["playpulse-covers"]
        sampled = answer.json()["rows"][0]["after"]["people"]
        assert 0 < sampled < 0.7 * len({one.person for one in compared("after")})


@pytest.mark.slow
def test_a_patch_in_the_middle_of_sessions_after_a_tester_had_it(api):
    def play(time, player, build=None, **fields):
        return event(time, player, "task", task="gate", tags=build and {"build": build}, **fields)

    log = [play(f"0{day} 11:{n:02}", f"p{n}", "1") for day in range(1, 5) for n in range(25)]
    log += [play("03 09:00", "tester", "2")]
    for player in (f"p{n}" for n in range(25)):
        log += [
            play("04 11:40", player, outcome="success"),
            event("04 11:55", player, "error", event="Old"),
            play("04 12:00", player, "2", outcome="failure"),
            play("04 12:05", player, outcome="failure"),
        ]
    log += [play("04 11:50", "early", "2"), play("04 12:04", "early")]
    log += [event("04 12:01", "stuck", "error", event="Launch", tags={"build": "2"})]
    ask = api(sorted(log, key=lambda one: one["ts"]))
    assert ask("releases")[0]["released"] == "2026-03-04T11:50:00.000Z"
    after = ask("releases/failures")["rows"][1]["after"]
    assert (after["count"], after["out_of"]) == (50, 50)
    errors = {row["name"]: row["after"]["affected"] for row in ask("releases/errors")["rows"]}
    assert errors == {None: 1, "Launch": 1}


def test_a_log_with_no_builds(api):
    ask = api([event("01 10:00", player, tags={"platform": "pc"}) for player in "abcd"])
    assert ask("releases") == []
    for measure in MEASURES:
        assert ask(f"releases/{measure}") == {
            "build": None,
            "periods": [],
            "rows": [],
            "note": None,
        }
