import numpy as np
import pytest

from playpulse.evaluation.forecasts import report
from playpulse.reports.funnel import funnel
from playpulse.reports.level_curve import audit_level_curve
from schemas.errors import SettingsError
from tests.driving import Run, at
from tests.forecasts.playing import Table, crowd
from tests.walls.test_walls import stages

DAY_MINUTES = 24 * 60


def test_an_empty_store_has_empty_reports(store):
    assert [section.rows for section in report(store)] == [[]]
    assert funnel(store) == funnel(store, "task") == audit_level_curve(store) == []


def test_evaluate_scores_all_methods_and_the_baseline_on_the_same_levels(store):
    table = crowd()
    store.insert(table.run.engine.take_rows())
    run = Run().feed(table.events)
    levels = {(row["player"], row["level"]): row for row in run.rows("levels")}
    fitted = run.rows("forecasts", metric="efficiency", method="linregress")
    fitted = [row for row in fitted if row["predicted"] and row["actual"]]
    played = [levels[row["player"], row["level"]] for row in fitted]
    last = np.array([levels[row["player"], row["level"] - 1]["efficiency"] for row in fitted])
    actual = np.array([row["efficiency"] for row in played])

    sections = {section.name: section.rows for section in report(store)}
    rows = {row["method"]: row for row in sections["forecasts"] if row["metric"] == "efficiency"}
    assert len(rows) == 9
    assert {row["levels"] for row in rows.values()} == {len(fitted)}
    assert rows["last_level"]["rmse"] == pytest.approx(np.sqrt(np.mean((last - actual) ** 2)))
    assert rows["last_level"]["mae_minutes"] == pytest.approx(np.mean(abs(actual * 10 / last - 10)))
    errors = [abs(row["predicted"] - row["actual"]) for row in fitted]
    assert rows["linregress"]["mae"] == pytest.approx(np.mean(errors))
    assert {row["class"] for row in sections["forecasts_by_class"]} == {"fury", "monk"}


def test_the_audit_flags_a_slow_level_and_proposes_its_xp(store):
    table = Table("forecasts.xp_table.5=600")
    for player in "abcde":
        table.enter(player, 0)
        for level, minutes in enumerate([4, 8, 24, 16, 24], 1):
            table.play(player, level, 100 * level / minutes, minutes=minutes)
        table.enter(player, 6)
    table.play("a", 6, 1000).enter("a", 7)
    store.insert(table.run.engine.take_rows())
    curve = audit_level_curve(store)
    assert [point.verdict for point in curve] == ["even", "even", "slow", "even", "even", None]
    assert (curve[2].xp_share, curve[2].time_share) == pytest.approx((0.5, 1))
    assert (curve[2].proposed_xp, curve[2].bump, curve[2].smoothed_xp) == pytest.approx(
        (150, 2, 150)
    )
    assert [point.local_verdict for point in curve[1:4]].count("slow") == 1
    assert (curve[4].xp, curve[4].xp_source, curve[3].xp_source) == (600, "table", "median")
    assert audit_level_curve(store, class_="it's 100%") == []


def counts(step):
    return step.reached, step.completed, step.still_playing, step.left_here, step.moved_on


def test_the_funnel_tells_those_who_left_from_those_who_play(store):
    table = Table("churn.horizon_days=1")
    table.play("gone", 1, 5, wins=1, losses=3, tags={"it's": "ios"}, **{"class": "monk"})
    for _ in range(2):
        table.minute += 0.6 * DAY_MINUTES
        table.play("slow", 1, 5, tags={"it's": "pc"})
    table.play("fast", 1, 5, tags={"it's": "pc"}).enter("fast", 2).play("quit", 1, 5)
    table.run.feed([{"ts": at(table.minute), "player": "quit", "type": "cancel"}])
    store.insert(table.run.engine.take_rows())

    first, second = funnel(store)
    assert (counts(first), counts(second)) == ((4, 1, 1, 2, 0), (1, 0, 1, 0, 0))
    assert (first.attempts, first.success, second.success) == (8, 5 / 8, None)
    split = {(step.segment, step.place): step.reached for step in funnel(store, split="tag:it's")}
    assert split == {("ios", 1): 1, ("pc", 1): 2, ("pc", 2): 1, (None, 1): 1}
    assert [step.segment for step in funnel(store, split="class")] == ["monk", None, None]
    assert [step.left_here for step in funnel(store, tags={"it's": "ios"})] == [1]
    with pytest.raises(SettingsError, match="class or by tag:NAME"):
        funnel(store, split="guild")


def test_the_funnel_by_task_is_in_playing_order_with_its_wall_marked(store):
    run = Run("walls.by_task=true").feed(stages())
    tries = [("zoo", "failure"), ("yard", "failure")]
    run.feed({"ts": at(600), "player": "x", "task": t, "outcome": o} for t, o in tries)
    store.insert(run.engine.take_rows())
    steps = funnel(store, "task")
    assert [step.place for step in steps] == ["zoo", "yard", "keep", "moat", "attic"]
    assert [step.place for step in steps if step.wall] == ["keep"]
    assert [counts(step) for step in steps[:2]] == [(21, 20, 0, 0, 1), (21, 20, 1, 0, 0)]
    assert funnel(store, "task", kind="quest") == []


def test_one_absurd_level_does_not_merge_the_others(store):
    table = Table().climb("a", [20] * 4).climb("b", [30] * 4)
    store.insert(table.climb("odd", [20, 20], first=10**8).run.engine.take_rows())
    rows = next(s.rows for s in report(store) if s.name == "forecasts_by_level")
    bands = [(row["from_level"], row["levels"]) for row in rows if row["metric"] == "efficiency"]
    assert bands == [(2, 2), (3, 2), (4, 2), (10**8 + 1, 1)]
