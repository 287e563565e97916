"""Where players stop, what the cap is, and which levels get a proposal."""

from collections import Counter
from math import comb

import pytest

from playpulse.reports.funnel import funnel
from playpulse.reports.level_cap import level_caps
from playpulse.reports.level_curve import audit_level_curve
from sinks.store import open_store
from tests.dashboard import stage_game
from tests.dashboard.sites import fill


def ended(test):
    counts = Counter()
    for count, class_, stage, passed, left in stage_game.ENDS:
        counts[stage] += count * test(class_, passed, left)
    return [counts[stage] for stage in stage_game.MINUTES]


def check_the_stage_game(store, by):
    steps = funnel(store, by)
    assert [step.left_here for step in steps] == ended(lambda _, passed, left: left)
    for step in steps:
        assert step.reached == step.completed + step.still_playing + step.left_here + step.moved_on
    assert [(step.at_cap, step.left_at_cap) for step in steps] == [(0, 0)] * 5 + [(2, 2)]
    if by == "task":
        after = ended(lambda _, passed, left: passed and left)
        assert [step.left_after_passing for step in steps] == after


@pytest.mark.slow
def test_every_leaver_left_at_one_step_and_the_cap_is_told_apart(api, store):
    ask = api(stage_game.events(), *stage_game.SETTINGS)
    for by in ("level", "task"):
        check_the_stage_game(store, by)
        monks = ask("design/funnel", by=by, **{"class": "monk"})
        left = ended(lambda class_, _, left: left and class_ == "monk")
        assert [step["left_here"] for step in monks] == left[:5]
        assert not any(step["at_cap"] for step in monks)
    assert ask("design/classes") == [*stage_game.RARE, "mage", "monk"]
    assert len({step["segment"] for step in ask("design/funnel", split="class", limit=1)}) == 7
    assert [level["players"] for level in ask("design/curve", **{"class": "monk"})] == [20, 18, 6]
    assert ask("design/funnel", by="task", kind="raid") == []
    assert "by=task" in ask("design/funnel", 422, kind="stage")["detail"]
    assert "did you mean monk?" in ask("design/curve", 422, **{"class": "Monk"})["detail"]
    assert "no tag 'biuld'" in ask("design/funnel", 422, split="tag:biuld")["detail"]


def test_without_levels_the_last_stage_is_the_cap(store):
    fill(store, stage_game.events(levels=False), *stage_game.SETTINGS)
    check_the_stage_game(store, "task")


@pytest.mark.slow
def test_the_funnel_and_the_curve_on_a_server(clickhouse_url):
    with open_store(clickhouse_url) as store:
        fill(store, stage_game.events(), *stage_game.SETTINGS)
        for by in ("level", "task"):
            check_the_stage_game(store, by)
        assert [level.seconds_high for level in audit_level_curve(store)] == [120, 360, 120, 120]


def insert(store, columns, rows):
    values = ", ".join(map(str, rows))
    store.execute(f"INSERT INTO levels_data ({columns}) VALUES {values}")


def test_the_cap_is_each_seasons_and_is_neither_a_cheat_nor_a_wall(store):
    seasons = {
        "cheat": [(60, 0, 5)] * 19 + [(60, 1, 5), (999, 0, 5)],
        "leader": [(50, 0, 5), (50, 1, 5), (51, 0, 5)],
        "impassable": [(6, 1, 5), (7, 0, 0), (7, 0, 0)],
        "one got through": [(3, 0, 1)] * 49 + [(3, 1, 1), (4, 0, 5)],
        "one won": [(3, 0, 0)] * 49 + [(3, 0, 1)],
    }
    rows = [
        (season, f"p{number}", *visit, 3)
        for season, visits in seasons.items()
        for number, visit in enumerate(visits)
    ]
    insert(store, "season, player, level, `left`, successes, failures", rows)
    assert level_caps(store) == {"cheat": 60, "leader": 51, "one got through": 4}


def curve_of(store, levels):
    """`levels` gives each one's XP, and its finishers' seconds."""
    rows = [
        (f"p{number}", level, xp, seconds, 1, 1)
        for level, (xp, times) in levels.items()
        for number, seconds in enumerate(times)
    ]
    insert(store, "player, level, xp, seconds, entered, `left`", rows)
    return {point.level: point for point in audit_level_curve(store)}


def test_only_a_level_that_is_clearly_off_gets_other_xp(store):
    times = {2: [110] * 9, 5: [200] * 9, 8: [50, 60, 70, 150, 200, 300, 400]}
    curve = curve_of(store, {level: (100, times.get(level, [100] * 9)) for level in range(1, 12)})
    said = {level: (curve[level].local_verdict, curve[level].smoothed_xp) for level in times}
    assert said == {2: ("even", 100), 5: ("slow", 50), 8: ("unclear", 100)}
    # The slow level takes longest of all, and must not make the others look fast.
    changed = {
        level: point.proposed_xp for level, point in curve.items() if point.verdict != "even"
    }
    assert changed == pytest.approx({5: 50, 8: 100})


@pytest.mark.parametrize("pace", [lambda level: level**1.5, lambda level: 1.2**level])
def test_a_pace_that_grows_by_design_is_not_called_slow(store, pace):
    levels = {n: (600 * pace(n), [1_200 if n == 9 else 600] * 5) for n in range(2, 30)}
    curve = curve_of(store, levels)
    assert [level for level, point in curve.items() if point.verdict != "even"] == [9]
    assert curve[9].proposed_xp == pytest.approx(300 * pace(9))
    assert (curve[2].proposed_xp, curve[2].against) == (pytest.approx(600 * pace(2)), "trend")


def test_the_medians_interval_is_the_binomials(store):
    curve = curve_of(store, {n: (100, range(1, n + 1)) for n in (6, 10, 20, 100)})
    for n, point in curve.items():
        rank = max(k for k in range(1, n) if sum(comb(n, i) for i in range(k)) <= 0.025 * 2**n)
        assert (point.seconds_low, point.seconds_high) == (rank, n + 1 - rank)
