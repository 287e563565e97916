"""The logs here are long past, so a retention of one day expires every row as it arrives."""

from itertools import groupby
from statistics import fmean

import pytest

from playpulse.experiments.results import Arm
from schemas.tables.alerts import Alert
from schemas.tables.deliveries import WithheldAlert
from schemas.time import DAY
from schemas.wall_clock import now_millis
from sinks import expiring
from sinks.store import open_store
from tests.cli import playpulse
from tests.driving import at
from tests.retention.expiring import counts, expire, expire_as_0_1_0_did
from tests.rules.ruling import fail, ruled
from tests.rules.test_effects import RULE, effect_in, log

BOTH = {"events_days": 1, "results_days": 1}
RESULTS = {"alerts": "at", "sessions": "end"}


def fill(store, events):
    store.insert(rows := ruled(*RULE).feed(events).engine.take_rows())
    return rows


def figures(store):
    effect = effect_in(store)
    for arm in (effect.treated, effect.held_out):
        arm.revenue, arm.revenue_variance = round(arm.revenue, 9), round(arm.revenue_variance, 9)
    return effect.treated, effect.held_out, effect.verdict


@pytest.mark.slow
def test_figures_outlast_the_rows_under_each_setting(either):
    # The present is set by an event that is no activity, and not by a clock that is days ahead.
    last = [fail("p1", 9, days=2, type="other"), fail("p2", days=9)]
    rows = fill(either, [*log(), fail("p999", 8), *last])
    either.insert({WithheldAlert: [WithheldAlert(a.id, at(), "paused") for a in rows[Alert][:9]]})
    before = figures(either)
    expire(either, events_days=1)
    assert (counts(either, "events"), figures(either)) == ([0], before)
    expire(either, **BOTH)
    assert (counts(either, "sessions", "alerts"), figures(either)) == ([0, 0], before)
    # A recovering worker stores rows again.
    either.insert(rows)
    assert figures(either) == before
    expire(either)
    assert figures(either) == before


@pytest.mark.slow
def test_a_window_may_be_longer_than_the_retention(store):
    run, alerts = ruled(*RULE), []
    for _, events in groupby(log(), lambda event: (event["ts"] - at()) // DAY):
        store.insert(rows := run.feed(events).engine.take_rows())
        alerts += rows[Alert]
        expire(store, **BOTH)
        assert counts(store, "events", "sessions", "alerts") == [0, 0, 0]
    effect = effect_in(store)
    assert effect.treated.enrolled + effect.held_out.enrolled == 210
    for name in ("treated", "held_out"):
        back = [int(alert.player[1:]) % 3 == 0 for alert in alerts[:200] if alert.arm == name]
        arm = getattr(effect, name)
        assert (arm.measured, arm.returned) == (len(back), sum(back))
        assert arm.revenue == pytest.approx(6 * fmean(back))
    kept = store.query("SELECT kind, count() FROM experiment_records GROUP BY kind").rows
    assert dict(kept) == {"enrolment": 210, "return": 67, "purchase": 67}


@pytest.mark.slow
def test_a_row_that_arrives_after_the_copy_is_left_for_the_next(store, monkeypatch):
    run, mutate = ruled(*RULE), expiring.mutate
    store.insert(run.feed([fail("ann")]).engine.take_rows())

    def late(*arguments):
        if counts(store, "sessions") == [1] and not counts(store, "experiment_outcomes")[0]:
            store.insert(run.feed([fail("ann", days=1)]).engine.take_rows())
        mutate(*arguments)

    monkeypatch.setattr(expiring, "mutate", late)
    expire(store, **BOTH)
    assert store.query("SELECT kind, recorded FROM experiment_outcomes").rows == [["return", False]]


@pytest.mark.slow
def test_erasure_takes_a_players_records_and_a_copy_that_raced_it(store):
    run, theirs = ruled(*RULE), "experiment_records_data WHERE player = 'p0'"
    store.insert(run.feed(log()).engine.take_rows())
    expire(store, **BOTH)
    store.execute(f"CREATE TABLE raced ENGINE = Memory AS SELECT * FROM {theirs}")
    assert counts(store, theirs) == [2]
    store.insert(run.feed([fail("p0", 9, days=2, type="erase")]).engine.take_rows())
    assert counts(store, theirs) == [0]
    store.execute("INSERT INTO experiment_records_data SELECT * FROM raced")
    expire(store, **BOTH)
    assert counts(store, theirs, "experiment_enrolments") == [0, 209]


@pytest.mark.slow
def test_an_experiment_that_0_1_0_has_not_reached_is_saved(store):
    shift = now_millis() - 3 * DAY - at()
    fill(store, [event | {"ts": event["ts"] + shift} for event in log()])
    before = figures(store)
    expire_as_0_1_0_did(store, 4, events="ts", **RESULTS)
    expire(store, **BOTH)
    assert counts(store, "experiment_records")[0] >= 200
    assert figures(store) == before


@pytest.mark.slow
@pytest.mark.parametrize("lifted", [False, True])
def test_one_that_it_has_cut_into_gives_no_figures(store, lifted):
    shift = now_millis() - 3 * DAY - at()
    fill(store, [event | {"ts": event["ts"] + shift} for event in log()])
    expire_as_0_1_0_did(store, 2, **RESULTS)
    assert counts(store, "alerts") == [77]
    for table in RESULTS if lifted else ():
        store.execute(f"ALTER TABLE {table}_data REMOVE TTL")
        store.note(f"retention/{table}", "")
    for _ in range(2):
        assert (effect_in(store).verdict, effect_in(store).treated) == ("rows_expired", Arm())
        expire(store)


def test_lost_purchases_leave_the_return_rate(store):
    fill(store, log())
    before = effect_in(store)
    expire_as_0_1_0_did(store, 1, events="ts")
    after = effect_in(store)
    assert (after.revenue_expired, after.revenue, after.treated.revenue) == (True, None, None)
    assert after.return_rate == before.return_rate is not None


@pytest.mark.slow
def test_the_command_says_why_it_gives_none(clickhouse_url):
    with open_store(clickhouse_url) as store:
        fill(store, log())
        expire_as_0_1_0_did(store, 1, **RESULTS)
    assert "cannot be measured" in playpulse("experiments", "--store", clickhouse_url).stdout
