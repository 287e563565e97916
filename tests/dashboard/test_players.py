import csv

import pytest

from tests.dashboard.sites import event

AWKWARD = ["a/b?c#d", "it's \\ 100%(x)s", "76561198122624102", "<script>", "名前"]


@pytest.mark.slow
def test_any_id_can_be_found_and_asked_for(api):
    ask = api([event("01 10:00", player, server="eu/1") for player in AWKWARD])
    for player in AWKWARD:
        assert ask("player", server="eu/1", player=player)["player"] == player
        assert len(ask("player/sessions", server="eu/1", player=player)) == 1
        assert [found["player"] for found in ask("players", q=player)["characters"]] == [player]
    assert ask("players", q="' OR 1 --")["total"] == 0
    assert "has no player" in ask("player", 404, player="<script>")["detail"]


def test_search_puts_an_exact_name_first_and_browses_by_account(api):
    ask = api(
        [
            event("01 10:00", "c1", name="Éa", account="one"),
            event("01 11:00", "c2", name="Léa", account="one"),
            event("01 12:00", "c3", name="Bo", account="two"),
        ]
    )

    def found(**params):
        return [character["player"] for character in ask("players", **params)["characters"]]

    assert found(q=" éa ") == ["c1", "c2"]
    assert found(account="one") == ["c2", "c1"]
    assert found(limit=1, offset=1) == ["c2"]
    assert {row["account"]: row["characters"] for row in ask("accounts")} == {"one": 2, "two": 1}


def test_indices_stand_beside_the_medians_of_class_and_server(api):
    earned = {"a": ("monk", 100), "b": ("monk", 300), "c": ("fury", 900)}
    ask = api(
        [event("01 10:00", who, level=5, **{"class": role}) for who, (role, _) in earned.items()]
        + [event("01 10:10", who, "task", level=5, xp=xp) for who, (_, xp) in earned.items()]
    )
    (level,) = ask("player/levels", player="a")
    assert [level[f"efficiency{whose}"] for whose in ("", "_class", "_all")] == [10, 20, 30]
    span = {"since": "2026-03-01T10:00:00Z", "until": "2026-03-01T10:10:00Z"}
    assert [row["xp"] for row in ask("player/events", player="a", **span)] == [100, None]


@pytest.mark.slow
def test_those_playing_are_apart_from_the_gone_and_ranked_either_way(api, store):
    ask = api(
        [
            event("01 10:00", "gone"),
            event("09 09:00", "quitter"),
            event("09 10:00", "shaky", name="=cmd()"),
            event("09 10:00", "whale"),
            event("09 10:00", "steady"),
            event("09 10:01", "quitter", "cancel"),
            event("09 10:01", "whale", "purchase", amount=100),
            event("09 10:02", "shaky", "purchase", amount=10),
        ],
        "churn.horizon_days=7",
    )
    store.execute(
        "INSERT INTO people_data SELECT * REPLACE ("
        "map('whale', 0.2, 'shaky', 0.9)[player] AS risk, "
        "['away for 3 days'] AS reasons, version + 1 AS version) FROM people_data FINAL "
        "WHERE player != 'quitter'"
    )

    def listed(**params):
        return [row["player"] for row in ask("retention/players", **params)]

    assert listed(rank="risk") == ["shaky", "whale", "steady"]
    assert listed(rank="spend") == ["whale", "shaky", "steady"]
    assert listed(who="gone") == ["quitter", "gone"]
    summary = ask("retention")
    assert (summary["playing"], summary["gone"]) == (3, 2)
    assert summary["spend_at_risk"] == pytest.approx(100 * 0.2 + 10 * 0.9)
    assert summary["bands"] == [1, 0, 1, 0, 0, 0, 0, 0, 0, 1]
    assert summary["reasons"] == [
        {"reason": "away for N days", "players": 1, "text": "away for 3 days"}
    ]
    exported = list(csv.DictReader(ask("retention/players.csv").splitlines()))
    assert [row["name"] for row in exported] == ["'=cmd()", "", ""]
    store.execute(
        "INSERT INTO people_data SELECT * REPLACE (NULL AS risk, version + 1 AS version) "
        "FROM people_data FINAL WHERE player = 'steady'"
    )
    assert ask("retention")["bands"] == [0, 0, 1, 0, 0, 0, 0, 0, 0, 1], "no risk is in no band"


def test_a_party_is_found_by_group_or_member_with_its_shared_tasks(api):
    def together(time, group, *members):
        done = {"task": "wolf", "outcome": "success", "group": group, "group_size": len(members)}
        return [event(time, who, "task", name=who.upper() * 3, **done) for who in members]

    helped = {"role": "apprentice", "partner": "c"}
    ask = api(
        together("01 10:00", "Night Owls", "a", "b")
        + together("01 10:10", "Night Owls", "a", "b")
        + together("01 10:20", "pickup", "a", "b", "c")
        + [event("01 10:30", "a", "task", **helped)]
    )
    (owls,) = ask("parties", q="owls")
    assert (owls["names"], owls["tasks"]) == (["AAA", "BBB"], 2)
    assert [party["size"] for party in ask("parties", q="ccc")] == [3]
    party = ask("party", party=owls["party"])
    assert ([who["player"] for who in party["roster"]], party["tasks"]) == (["a", "b"], 2)
    shared = ask("groups/shared", member=["b", "c"])
    assert {(row["player"], row["tasks"]) for row in shared} == {("b", 1), ("c", 1)}
    # Of the three pairs, a-b shared three tasks and the others one each.
    line_up = ask("groups/line-up", member=["c", "a", "b"])
    assert (line_up["familiarity1"], line_up["familiarity2"]) == (1, pytest.approx(5 / 3))
    assert "has no player 'z'" in ask("groups/line-up", 404, member=["a", "z"])["detail"]
    companions = ask("player/companions", player="a")
    assert [(row["name"], row["tasks"]) for row in companions] == [("BBB", 3), ("CCC", 1)]
    (mentor,) = ask("player/mentoring", player="a")
    assert (mentor["player"], mentor["role"], mentor["tasks"]) == ("c", "mentor", 1)


def test_outcomes_by_size_are_pooled_over_servers_by_their_tasks(api):
    def task(time, server, *outcomes):
        group = {"task": "wolf", "group": "g", "group_size": 2, "server": server}
        return [
            event(time, f"p{at}", "task", outcome=outcome, **group)
            for at, outcome in enumerate(outcomes)
        ]

    ask = api(
        task("01 10:00", "eu", "failure", "success")
        + task("01 10:10", "eu", "failure", "success")
        + task("01 10:00", "us", "success", "success")
    )
    (pairs,) = ask("groups/sizes")
    assert (pairs["tasks"], pairs["success"]) == (3, pytest.approx(2 / 3))
    assert pairs["member_efficiency"] is None
