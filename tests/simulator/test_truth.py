"""The truth must agree with the log."""

from collections import Counter, defaultdict, deque
from itertools import pairwise
from statistics import fmean
from typing import get_args

import pytest

from playpulse.simulator.truth import Reason
from tests.simulator.figures import seconds


def millis(event):
    return round(seconds(event) * 1000)


@pytest.fixture(scope="module")
def activity(log):
    by_player = defaultdict(list)
    for event in log:
        if event.get("type") in (None, "presence"):
            by_player[event["player"]].append(event)
    return by_player


def test_group_tasks_account_for_every_grouped_event(activity, truth):
    queues = {
        player: deque(event for event in events if "group" in event)
        for player, events in activity.items()
    }
    for task in sorted(truth.group_tasks, key=lambda task: task.end):
        deaths, finishes = {}, {}
        for member in task.members:
            while queues[member] and millis(queues[member][0]) < task.end + 3_000:
                event = queues[member].popleft()
                assert (event["server"], event["task"]) == (task.server, task.task)
                assert (event["group"], event["group_size"]) == (task.group, len(task.members))
                (deaths if event["outcome"] == "failure" else finishes)[member] = millis(event)
                if member in finishes or task.dead == task.members:
                    break
        assert deaths.keys() == set(task.dead)
        assert deaths.keys() | finishes.keys() == set(task.members)
        assert task.end == (min(finishes.values()) if finishes else max(deaths.values()))
        assert all(0 <= task.end - death < 300_000 for death in deaths.values())
    assert not any(queues.values())


def test_there_are_wipes_lasting_parties_and_strangers(truth):
    wipes = sum(task.dead == task.members for task in truth.group_tasks)
    assert 0 < wipes < 0.03 * len(truth.group_tasks)
    days = defaultdict(set)
    for task in truth.group_tasks:
        days[task.server, task.group].add(task.end // 86_400_000)
    lives = [len(seen) for seen in days.values()]
    assert min(lives) == 1
    assert max(lives) >= 7


def test_leavers_leave_at_their_last_activity(activity, truth):
    assert sorted(player.player for player in truth.players) == sorted(activity)
    for player in truth.players:
        last = activity[player.player][-1]
        assert (player.level, player.account) == (last["level"], last["account"])
        assert player.left == (millis(last) if player.reason else None)
    assert {player.reason for player in truth.players} == {None, *get_args(Reason)}


def test_some_return_from_a_long_break(activity):
    times = ([seconds(event) for event in events] for events in activity.values())
    assert any(b - a > 10 * 86_400 for t in times for a, b in pairwise(t))


def test_veterans_were_created_before_the_log(game, activity, truth):
    for player in truth.players:
        first = activity[player.player][0]
        if player.veteran:
            assert first["created"] < game.scenario.start.isoformat()
        else:
            assert first["level"] == 1
            assert 0 < seconds(first) - seconds({"ts": first["created"]}) <= 300


def test_levels_follow_the_xp_table(activity, truth):
    newcomers = [player.player for player in truth.players if not player.veteran]
    assert newcomers
    for player in newcomers:
        level, xp = 1, 0
        for event in activity[player]:
            assert event["level"] == level
            xp += event.get("xp", 0)
            while xp >= truth.xp_table[level]:
                xp -= truth.xp_table[level]
                level += 1


def test_failures_jump_at_the_walls_and_nowhere_else(log, truth):
    tasks = Counter(event["level"] for event in log if "task" in event)
    failures = Counter(event["level"] for event in log if event.get("outcome") == "failure")
    hard = [level for level in sorted(tasks) if failures[level] > 0.15 * tasks[level] > 30]
    assert hard == truth.walls


def test_more_leave_at_the_walls(truth):
    left = Counter(player.level for player in truth.players if player.left)
    beside = fmean(sum(left[wall + step] for wall in truth.walls) for step in (-1, 1))
    assert sum(left[wall] for wall in truth.walls) > 2 * beside
    assert {p.level for p in truth.players if p.reason == "wall"} <= set(truth.walls)


def test_flow_spells_cover_all_play_and_show_in_it(activity, truth):
    tasks, covered = defaultdict(list), 0
    for spell in truth.flow:
        inside = [e for e in activity[spell.player] if spell.start <= millis(e) <= spell.end]
        covered += len(inside)
        tasks[spell.state, spell.cause] += [e for e in inside if "task" in e and "role" not in e]
    assert covered == sum(map(len, activity.values()))

    gap = {key: fmean(e["challenge"] - e["level"] for e in done) for key, done in tasks.items()}
    lost = {key: fmean(e["outcome"] == "failure" for e in done) for key, done in tasks.items()}
    assert abs(gap["flow", "matched"]) < 0.5
    assert gap["anxiety", "too_hard"] > 2
    assert gap["boredom", "too_easy"] < -2
    assert lost["anxiety", "failing"] > 2 * lost["flow", "matched"]


def test_surveys_reflect_the_hidden_state(log, truth):
    left = {player.player: player.left for player in truth.players if player.left}
    answers = defaultdict(list)
    for event in log:
        if event.get("type") == "survey":
            answers[millis(event) >= left.get(event["player"], float("inf"))].append(event["quit"])
    assert fmean(answers[True]) < fmean(answers[False]) - 0.5
