from contextlib import contextmanager

import pytest

from playpulse.simulator import Game, Scenario
from schemas.shard import PEOPLE_FIRST_STEP
from schemas.tables.models import ModelRow
from tests.dashboard.sites import client_of
from tests.driving import at
from tests.segments.playing import fill, session
from tests.segments.test_anomalies import DAY, END, crowd


@contextmanager
def asking(store, events):
    fill(store, events)
    with client_of(store) as client:

        def ask(path, status=200, **params):
            answer = client.get(f"/api/{path}", params=params)
            assert answer.status_code == status, answer.text
            return answer.json()

        yield ask


def doing(player, task, failures=0, **fields):
    events = session(player, 0, tasks=20, **fields)
    for number, event in enumerate(events[1:]):
        event |= {"task": task, "outcome": "failure" if number < failures else "success"}
    return events


def test_class_profiles_and_percentiles(store):
    cast = [("a", "monk", 100), ("b", "monk", 200), ("c", "mage", 200), ("d", "mage", 600)]
    events = [
        event
        for who, class_, xp in cast
        for event in doing(who, "t", xp=xp, failures=5 * (who == "a"), **{"class": class_})
    ]
    for event in events:
        event |= {"kind": "craft", "group_size": 2} if event["player"] == "a" else {"kind": "kill"}
    with asking(store, events) as ask:
        mage, monk = ask("segments/classes")
        assert (mage["efficiency"], mage["kinds"]) == (2, {"kill": 1})
        assert monk == {
            "class": "monk",
            "players": 2,
            "efficiency": 0.75,
            "busyness": 1,
            "success": 35 / 40,
            "grouped": 0.5,
            "kinds": {"craft": 0.5, "kill": 0.5},
        }
        assert ask("segments/classes", lowest=11) == []
        efficiency = ask("player/percentiles", player="b")[0]
        assert list(efficiency.values()) == ["efficiency", 1.5 / 3, 3, 1, 1]
    view = "SELECT efficiency, success, grouped, tasks_by_kind FROM class_profiles ORDER BY class"
    assert store.query(view).rows[1] == [75, 35 / 40, 0.5, {"craft": 20, "kill": 20}]


@pytest.mark.slow
def test_each_aim_gets_its_task_with_the_evidence(store):
    events = (
        doing("a", "rich", xp=900, pace=3, failures=4, challenge=10)
        + doing("b", "calm", challenge=6)
        + doing("c", "steep", failures=8, challenge=13)
        + doing("d", "hopeless", failures=19, challenge=15)
        + doing("e", "raid", failures=2, challenge=10, group_size=4)
        + doing("f", "elsewhere", xp=9_000, level=30)
        + doing("g", "chore", xp=9_000, role="mentor")
    )
    with asking(store, events) as ask:
        aims = ask("recommendations/tasks", member="a")["aims"]
        assert {aim: tasks[0]["task"] for aim, tasks in aims.items()} == {
            "fast": "rich",
            "safe": "calm",
            "challenge": "steep",
            "together": "raid",
            "flow": "raid",
        }
        assert {"tries": 20, "efficiency": 300, "success": 0.8}.items() <= aims["fast"][0].items()
        for_group = ask("recommendations/tasks", member=["a", "b"])["aims"]["fast"]
        assert [task["task"] for task in for_group] == ["raid"]
        assert "no player 'x'" in ask("recommendations/tasks", 404, member="x")["detail"]


def test_a_flagged_player_is_listed_and_their_exploit_is_not_recommended(store):
    cheat = [event | {"task": "glitch"} for event in session("cheat", 3 * DAY, xp=9_000)]
    with asking(store, crowd() + cheat + END) as ask:
        (flagged,) = ask("segments/anomalies")
        assert (flagged["player"], flagged["flags"]) == ("cheat", 1)
        assert ask("player/anomalies", player="cheat")[0]["reason"] == flagged["reason"]
        fast = ask("recommendations/tasks", member="p1")["aims"]["fast"]
        assert {task["task"][:4] for task in fast} == {"task"}


def test_mentors_are_higher_active_others_ranked_by_their_apprentices(store):
    def taught(pupil, mentor, failures, level=30, **fields):
        lessons = doing(pupil, "t", failures, role="apprentice", partner=mentor, account="mine")
        return lessons + doing(mentor, "t", level=level, role="mentor", partner=pupil, **fields)

    events = taught("p5", "poor", 10) + taught("p1", "good", 1) + taught("p2", "low", 0, level=9)
    events += taught("p3", "alt", 0, account="mine")
    events += [event | {"ts": at(days=-9)} for event in taught("p4", "gone", 0)]
    events += taught("me", "fair", 3)
    events += doing("untold", "t", level=30, role="mentor", partner="silent")
    with asking(store, events) as ask:
        mentors = ask("recommendations/mentors", player="me")
    # The usual success is 106 in 120. That of `poor`, 10 in 20, is clearly lower.
    assert [(m["player"], m["tasks"], m["success"], m["together"]) for m in mentors] == [
        ("good", 20, 0.95, 0),
        ("untold", 20, None, 0),
        ("fair", 20, 0.85, 20),
    ]


@pytest.mark.slow
def test_candidates_agree_with_trying_each_line_up(store):
    with asking(store, list(Game(Scenario(players=100, days=4)).events())) as ask:
        sql = "SELECT server, members FROM group_tasks WHERE size = 3 ORDER BY end DESC LIMIT 1"
        ((server, members),) = store.query(sql).rows
        # These weights favour old companions, so that familiarity is put to the test.
        name = "groups/efficiency/line_up"
        sql = f"SELECT parameters FROM models WHERE server = '{server}' AND model = '{name}'"
        weights = store.query(sql).rows[0][0] | {"familiarity1": 5, "highest": 99}
        model = ModelRow(server, name, at(0), 99, True, weights, PEOPLE_FIRST_STEP, serving="model")
        store.insert({ModelRow: [model]})

        def predicted(group):
            line_up = ask("groups/line-up", server=server, member=group)
            return line_up["predictions"]["efficiency"]["predicted"]

        found = ask("groups/candidates", server=server, member=members[:2])["candidates"]
        assert any(candidate["knows"] for candidate in found)
        assert found == sorted(found, key=lambda candidate: -candidate["gain"])
        without = predicted(members[:2])
        for candidate in found:
            with_them = predicted([*members[:2], candidate["player"]])
            assert candidate["gain"] == pytest.approx(with_them - without)
            assert candidate["low"] < candidate["predicted"] < candidate["high"]
        # Newcomers of one level who know nobody are alike to the model.
        kinds = {(candidate["level"], candidate["knows"]) for candidate in found}
        assert len({candidate["gain"] for candidate in found}) >= len(kinds) > 2


@pytest.mark.slow
def test_a_log_of_logins_gets_empty_answers(store):
    with asking(store, [{"ts": at(0), "player": "a", "type": "presence"}]) as ask:
        assert ask("recommendations/tasks", member="a")["usual"] is None
        assert ask("player/archetypes", player="a") == {"archetypes": [], "mix": None}
        assert ask("recommendations/candidates", member="a") == []
        for path in ("recommendations/mentors", "player/clusters"):
            assert ask(path, player="a") == []
