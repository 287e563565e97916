from random import Random

import pytest

from playpulse.simulator import Game, Scenario
from tests.driving import Run
from tests.groups import brute_force
from tests.groups.logs import did, later, random_log


def in_order(rows):
    return sorted(rows, key=lambda row: (row["end"], row["group"], row["task"], row["members"]))


@pytest.mark.parametrize("seed", range(100))
def test_agrees_with_brute_force(seed):
    events = random_log(seed)
    # A log that is cut anywhere leaves open tasks, whose indices must be right too.
    for log in (events, events[: Random(seed).randrange(len(events))]):
        expected = in_order(brute_force.group_tasks(log))
        rows = in_order(Run().feed(log).rows("group_tasks"))
        assert len(rows) == len(expected)
        for row, wanted in zip(rows, expected, strict=True):
            assert row["members"] == wanted.pop("members")
            assert {name: row[name] for name in wanted} == pytest.approx(wanted)


def disorderly_log(seed):
    """Few keys and players, with repeats, stale events and events from clocks that run ahead."""
    rng = Random(seed)
    now = 0
    for _ in range(250):
        now += rng.choice([0, 0, 0, 0, 1, 4, 20, 100, 290, 20_000])
        yield did(
            rng.choice("ABCDE"),
            now + rng.choice([0] * 12 + [-3, -40, -400, -9_000, 200_000 * (seed % 2)]),
            rng.choice(["success", "success", "failure", None]),
            task=rng.choice(["rat", None]),
            group=rng.choice(["g", "g", None]),
            group_size=rng.choice([3, 3, 3, 2]),
            level=1 + now // 50_000,
            xp=1,
        )


@pytest.mark.parametrize("seed", range(12))
def test_flushes_and_restarts_change_nothing(seed):
    events = list(disorderly_log(seed))
    whole = Run("groups.min_examples=5").feed(events)
    cut, sliced, rng = Run("groups.min_examples=5"), Run("groups.min_examples=5"), Random(seed)
    for event in events:
        cut.feed([event])
        rng.choice([cut.flush, cut.flush, cut.restart, lambda: None])()
        sliced.feed([event]).engine.play.flush_some(rng.randrange(4))
        if rng.random() < 0.1:
            sliced.flush()
    assert cut.tables() == sliced.tables() == whole.tables()
    rows = whole.rows("group_tasks")
    assert any(row["success_all"] is not None for row in rows)
    assert sum(row["xp"] for row in rows) == len(events), "each event is in exactly one task"


def test_an_open_task_settles_as_it_was_shown():
    run = Run().feed(random_log(3, days=(0, 0, 1)))
    shown = run.rows("group_tasks")
    settled = run.feed(later(2 * 86_400)).rows("group_tasks")
    assert any(row["open"] for row in shown)
    assert not any(row["open"] for row in settled)
    blank = {"open": None, "version": None}
    assert [row | blank for row in shown] == [row | blank for row in settled]


@pytest.mark.slow
@pytest.mark.parametrize(("dropped", "least"), [(None, 1.0), ("group", 0.98)])
def test_recovers_the_simulated_group_tasks(dropped, least):
    game = Game(Scenario(players=400, days=4, seed=5))
    run = Run().feed(event | {dropped or "unknown": None} for event in game.events())
    found = {(r["task"], r["end"], r["members"], r["dead"]) for r in run.rows("group_tasks")}
    true = {
        (task.task, task.end, tuple(sorted(task.members)), tuple(sorted(task.dead)))
        for task in game.truth.group_tasks
    }
    assert len(true) > 2_000
    assert len(found & true) >= least * max(len(true), len(found))
