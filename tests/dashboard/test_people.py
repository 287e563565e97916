"""Reports count people, whatever ids they play under."""

import csv

import pytest

from tests.dashboard.sites import by_day, event

LAUNCH = {"veteran_days": 0}


def guest_who_logs_in():
    """Ann begins as a guest on a phone, and later plays on a PC that reports no source."""
    return [
        event("01 10:00", "phone", tags={"source": "ads", "platform": "ios"}),
        event("01 10:01", "phone", "purchase", amount=1),
        event("01 10:05", "ann", account="ann", guest_id="phone"),
        event("01 11:00", "stranger", tags={"source": "organic"}),
        event("02 10:00", "ann", account="ann"),
        *(event(f"0{day} 09:00", "stranger", "error") for day in range(3, 9)),
        event("08 10:00", "pc", account="ann", server="na", tags={"platform": "pc"}),
        event("08 10:01", "pc", "purchase", server="na", amount=4),
        event("09 10:00", "pc", server="na"),
    ]


@pytest.mark.slow
def test_a_guest_who_logs_in_is_one_new_player_who_returns(api):
    ask = api(guest_who_logs_in(), **LAUNCH)
    first, *later = ask("cohorts")
    assert (first["players"], first["d1"], first["d7"]) == (2, 0.5, 0.5)
    assert {cohort["players"] for cohort in later} == {0}
    assert ask("days")[0]["actives"] == 2
    revenue = ask("revenue")
    assert (revenue["purchases"], revenue["payers"]) == (2, 1)
    assert [day["payers"] for day in revenue["days"]] == [1, 0, 0, 0, 0, 0, 0, 1, 0]

    first, *later = ask("cohorts", unit="character")
    assert (first["players"], first["d1"], first["d7"]) == (3, pytest.approx(1 / 3), 0)
    assert later[6]["players"] == 1
    assert ask("days", unit="character")[0]["actives"] == 3
    assert "unit: " in ask("days", 422, unit="device")["detail"]


@pytest.mark.parametrize(
    "ids", [lambda device: {"player": device}, lambda device: {"player": "ann", "guest_id": device}]
)
def test_a_game_of_one_person_on_two_devices_follows_their_clock(api, ids):
    plays = [("01 10:05", "phone"), ("02 10:00", "phone"), ("08 10:00", "pc"), ("10 10:00", "pc")]
    later = [event(time, account="ann", **ids(device)) for time, device in plays]
    ask = api([event("01 10:00", "phone"), *later], **LAUNCH)
    assert ask("cohorts")[0] == {"day": "2026-03-01", "players": 1, "d1": 1, "d7": 1, "d30": None}


@pytest.mark.slow
def test_first_tags_follow_a_person_and_a_devices_own_tags_stay_its_own(api):
    ask = api(guest_who_logs_in(), **LAUNCH)

    def active_on(**params):
        return [day for day, count in by_day(ask("days", **params), "actives").items() if count]

    first = ask("cohorts", tag="source:ads")[0]
    assert (first["players"], first["d1"], first["d7"]) == (1, 1, 1)
    assert ask("cohorts", tag="platform:pc")[0]["players"] == 0
    assert active_on(tag="source:ads") == [1, 2, 8, 9]
    assert active_on(tag="source:ads", unit="character") == [1]
    assert active_on(tag="platform:pc") == [8, 9]
    assert active_on(tag="platform:ios") == [1, 2]
    assert sum(by_day(ask("revenue", tag="source:ads")["days"], "revenue").values()) == 5
    assert ask("online", tag="source:ads") == {"online": 1}
    assert ask("players", tag="source:ads")["total"] == 3
    assert ask("retention", tag=["source:ads", "platform:pc"])["playing"] == 1
    measures = ask("minutes", split="source", hours=24, to="2026-03-08")["measures"]
    for measure, total in (("actives", 1), ("revenue", 4)):
        totals = {one["value"]: sum(one["points"]) for one in measures[measure]["series"]}
        assert totals == {"ads": total, "organic": 0}


@pytest.mark.slow
def test_a_server_has_those_who_play_on_it_and_the_cohorts_that_began_on_it(api):
    ask = api(
        [
            event("02 10:00", "a", account="a", server="lobby", level=1),
            event("02 10:02", "a", account="a", server="survival", level=1),
            event("02 11:00", "b", account="b", server="survival", level=2),
            event("03 10:00", "a", server="survival"),
            event("04 09:00", "a", server="survival"),
            event("04 09:00", "a2", account="a", server="survival"),
        ],
        "churn.horizon_days=1",
        **LAUNCH,
    )
    for server, actives, cohort in [
        ("", [2, 1, 1], (2, 0.5)),
        ("lobby", [1, 0, 0], (1, 1)),
        ("survival", [2, 1, 1], (1, 0)),
    ]:
        assert [day["actives"] for day in ask("days", server=server)] == actives
        first = ask("cohorts", server=server)[0]
        assert (first["players"], first["d1"]) == cohort
    assert ask("online") == {"online": 1}
    assert ask("minutes")["measures"]["actives"]["series"][0]["points"][-1] == 1
    assert [row["account"] for row in ask("retention/players", who="gone")] == ["b"]
    assert ask("retention", server="lobby")["gone"] == 0
    assert ask("player", server="lobby", player="a")["person_last_seen"] == ask("status")["newest"]


@pytest.mark.slow
def test_a_person_leaves_the_funnel_once_and_only_when_they_are_gone(api):
    def stuck(time, player, level, **fields):
        return event(
            time, player, "task", level=level, task=str(level), outcome="failure", **fields
        )

    ask = api(
        [
            stuck("01 10:00", "phone", 1, tags={"source": "ads"}),
            stuck("01 10:00", "first", 2, account="gone"),
            stuck("02 10:00", "second", 3, account="gone", server="na"),
            *(event("09 08:00", name) for name in "abc"),
            stuck("09 09:00", "alt", 4, account="quits"),
            event("09 09:01", "shop", "cancel", account="quits"),
            stuck("09 10:00", "ann", 5, guest_id="phone"),
        ],
        "churn.horizon_days=3",
        "churn.enabled=false",
    )
    for by in ("level", "task"):
        steps = ask("design/funnel", by=by)
        fates = {
            int(step["place"]): (step["still_playing"], step["moved_on"], step["left_here"])
            for step in steps
        }
        assert fates == {1: (0, 1, 0), 2: (0, 1, 0), 3: (0, 0, 1), 4: (0, 0, 1), 5: (1, 0, 0)}
    steps = ask("design/funnel", split="tag:source")
    assert [step["place"] for step in steps if step["segment"] == "ads"] == [1, 5]
    assert [step["place"] for step in ask("design/funnel", tag="source:ads")] == [1, 5]


@pytest.mark.parametrize("closed", [False, True])
def test_a_tablet_that_changes_hands_within_a_session_is_two_people(api, store, closed):
    ask = api(
        [
            event("01 23:40", "tablet", account="ann"),
            event("01 23:45", "tablet", "purchase", amount=3),
            event("01 23:50", "tablet"),
            event("02 00:05", "tablet", account="bob"),
            event("02 00:10", "tablet", "purchase", amount=4),
            event("02 00:20", "tablet"),
            *[event("02 09:00", "other", "error")] * closed,
        ],
        **LAUNCH,
    )
    assert store.query("SELECT open FROM sessions").rows == [[not closed]]
    sql = "SELECT owner, dateDiff('minute', start, end) FROM visits ORDER BY start"
    assert store.query(sql).rows == [["ann", 10], ["bob", 15]]
    assert by_day(ask("days"), "actives") == {1: 1, 2: 1}
    assert by_day(ask("cohorts"), "players") == {1: 1, 2: 1}
    assert ask("revenue")["payers"] == 2
    ann, bob = (ask("person", account=name) for name in ("ann", "bob"))
    assert (ann["spend"], bob["spend"]) == (3, 4)
    assert [character["person"] for character in ann["characters"]] == [bob["person"]]
    assert ask("person", player="tablet") == bob


def test_play_counts_before_the_people_stage_has_heard_of_it(api, store):
    ask = api([event("01 10:00", "a"), event("01 10:00", "b")])
    for table in ("identities", "people", "player_risks"):
        store.execute(f"TRUNCATE TABLE {table}_data")
    assert (ask("days")[0]["actives"], ask("online")["online"]) == (2, 2)
    assert ask("player", player="a")["person"] == ""


def test_a_cohort_is_whole_and_has_those_who_never_played(api):
    joined = {"created": "2026-03-03T09:00:00Z"}
    ask = api(
        [
            event("01 14:00", "veteran"),
            event("03 09:00", "registered", "other", **joined),
            event("03 10:00", "early"),
            event("03 15:00", "late"),
            event("04 10:00", "early"),
            event("05 10:00", "veteran"),
        ],
        veteran_days=2,
    )
    for server in ("", "main"):
        cohort = ask("cohorts", server=server)[2]
        assert (cohort["players"], cohort["d1"]) == (3, pytest.approx(1 / 3))


def test_a_person_is_found_by_any_of_their_ids(api, store):
    ask = api([*guest_who_logs_in(), event("09 10:01", "pc", server="na", guest_id="silent")])
    ann = ask("person", account="ann")
    assert [(one["server"], one["player"]) for one in ann["characters"]] == [
        ("na", "pc"),
        ("main", "ann"),
        ("main", "phone"),
    ]
    assert (ann["first_seen"], ann["last_seen"]) == (
        "2026-03-01T10:00:00.000Z",
        "2026-03-09T10:01:00.000Z",
    )
    (row,) = store.query(
        "SELECT * EXCEPT (characters, predictions) FROM people WHERE account = 'ann'"
    ).dicts()
    assert {name: ann[name] for name in row} == row
    assert (ann["spend"], ann["first_tags"]) == (5, {"source": "ads", "platform": "ios"})
    assert [(one["name"], one["value"]) for one in ann["predictions"]] == [("churn", None)]
    ((as_guest,),) = store.query(
        "SELECT DISTINCT person FROM people_data WHERE merged_into > ''"
    ).rows
    for ids in ({"player": "phone"}, {"server": "na", "player": "silent"}, {"person": as_guest}):
        assert ask("person", **ids) == ann
    assert ask("person", player="stranger")["account"] is None
    assert "nobody has the account" in ask("person", 404, account="' OR 1 --")["detail"]
    for ids in ({}, {"account": "ann", "player": "phone"}):
        assert "give one of" in ask("person", 422, **ids)["detail"]


def test_a_persons_alerts_and_scores_include_their_time_as_a_guest_and_nobody_elses(api, store):
    failed = {"type": "task", "outcome": "failure"}
    ask = api(
        [
            event("01 10:00", "tablet", **failed),
            event("02 10:00", "pc", account="ann", **failed),
            event("03 10:00", "tablet", account="ann"),
            event("04 09:00", "tablet", account="bob", **failed),
            event("04 12:00", "other"),
        ],
        *(
            f"rules.help.{key}"
            for key in ("trigger=failure_streak", "failures=1", "cooldown_days=0")
        ),
    )
    store.execute(
        "INSERT INTO churn_scores_data SELECT * REPLACE (0.5 AS risk, version + 1 AS version) "
        "FROM churn_scores_data FINAL WHERE trigger = 'session_end'"
    )

    def days(route, account):
        return [row["at"][8:10] for row in ask(f"person/{route}", account=account)]

    assert (days("risk", "ann"), days("risk", "bob")) == (["03", "02", "01"], ["04"])
    assert days("alerts", "ann") == ["02", "01"]
    assert not {"01", "02"} & set(days("alerts", "bob"))


def test_the_list_of_the_gone_has_one_row_for_a_person_with_all_their_spending(api):
    ask = api(
        [*guest_who_logs_in(), *(event("12 10:00", name) for name in "abc")], "churn.horizon_days=2"
    )
    exported = csv.DictReader(ask("retention/players.csv", who="gone").splitlines())
    assert [(row["player"], float(row["recent_spend"])) for row in exported] == [
        ("pc", 5),
        ("stranger", 0),
    ]


def test_refused_links_are_explained(api):
    ask = api(
        [
            event("01 10:00", "a", guest_id="b"),
            event("01 10:01", "b", guest_id="a"),
            *(event("01 10:02", f"u{n}", guest_id="default") for n in range(6)),
            *(event("01 10:03", f"c{n}", account="qa") for n in range(5)),
            event("01 10:04", "thief", guest_id="c0"),
        ],
        "people.max_characters=3",
    )
    rows = ask("health/refused-links")
    assert {row["reason"]: row["links"] for row in rows} == {
        "claimed by another": 5,
        "too many ids": 2,
        "cycle": 1,
        "no guest": 1,
    }
    assert "people.max_characters" in rows[1]["advice"]
    assert len(ask("person", account="qa")["characters"]) == 3


def test_what_concerns_the_whole_game_shows_on_every_server(api, store):
    ask = api([event("01 10:00", "a", server="eu"), event("01 10:00", "a", server="na")])
    store.execute("INSERT INTO models_data (server, model) VALUES ('', 'churn'), ('na', 'other')")
    store.execute(
        "INSERT INTO alerts_data (id, at, audience, rule, server) VALUES "
        "('1', '2026-03-01 09:00:00', 'operator', 'drift', ''), "
        "('2', '2026-03-01 09:00:00', 'operator', 'outage', 'na')"
    )
    assert [alert["rule"] for alert in ask("alerts", server="eu")] == ["drift"]
    models = {row["model"]: (row["whole_game"], row["servers"]) for row in ask("models")}
    assert (models["churn"], models["other"]) == ((True, 2), (False, 1))
    assert {"churn", "other"} & {row["model"] for row in ask("models", server="eu")} == {"churn"}
