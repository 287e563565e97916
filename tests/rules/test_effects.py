import json
from statistics import fmean

import pytest
from scipy import stats

from benchmarks.experiments import measure
from benchmarks.experiments_game import Game
from playpulse.experiments import statistics
from playpulse.experiments.effects import measure_effects
from playpulse.reports.game import describe_game
from schemas.tables.alerts import Alert
from schemas.tables.deliveries import WithheldAlert
from tests.cli import playpulse
from tests.driving import at
from tests.rules.ruling import fail, rule, ruled

RULE = rule(holdout=0.5, window_days=2, cooldown_days=0)


def test_the_interval_of_two_rates_is_newcombes():
    # Newcombe (1998), table II, method 10: 56/70 against 48/80.
    found = statistics.rate_difference(56, 70, 48, 80)
    assert (found.low, found.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)


def test_the_interval_of_two_means_is_no_narrower_than_welchs_or_students():
    first, second = [0] * 90 + [5, 20, 80] * 3, [0] * 38 + [3, 4]
    arms = [statistics.Sample(len(arm), fmean(arm), stats.tvar(arm)) for arm in (first, second)]
    found = statistics.mean_difference(*arms)
    highs = [
        stats.ttest_ind(first, second, equal_var=equal).confidence_interval().high
        for equal in (True, False)
    ]
    assert max(highs) <= found.high < 1.05 * max(highs)


def test_the_ratio_check_is_the_binomial_test():
    assert statistics.ratio_p_value(40, 100, 0.5) == pytest.approx(stats.binomtest(40, 100).pvalue)


def log():
    """Of 200 accounts, every third returns in time on another character, and pays 6."""
    yield from (fail(f"p{n}", n / 100, account=f"a{n}") for n in range(200))
    for n in range(0, 200, 3):
        yield fail(f"alt{n}", days=1, account=f"a{n}", server="other")
        yield {"ts": at(1, days=1), "player": f"p{n}", "type": "purchase", "amount": 6}
    for n in range(1, 200, 3):
        yield fail(f"p{n}", 5, days=2)
        yield {"ts": at(5, days=2), "player": f"p{n}", "type": "purchase", "amount": 100}
    yield from (fail(f"new{n}", 6, days=2) for n in range(10))


@pytest.fixture
def first_alerts(store):
    rows = ruled(*RULE).feed(log()).engine.take_rows()
    store.insert(rows)
    return rows[Alert][:200]


def effect_in(store):
    (effect,) = measure_effects(store, describe_game(store)).experiments
    return effect


def test_each_person_counts_once_over_their_window(store, first_alerts):
    effect = effect_in(store)
    assert effect.treated.enrolled + effect.held_out.enrolled == 210
    for name in ("treated", "held_out"):
        back = [int(alert.player[1:]) % 3 == 0 for alert in first_alerts if alert.arm == name]
        arm = getattr(effect, name)
        assert (arm.measured, arm.returned) == (len(back), sum(back))
        assert arm.revenue == pytest.approx(6 * fmean(back))
    assert 2_500 < effect.more_needed < 3_000


def test_withheld_alerts_enrol_nobody(store, first_alerts):
    store.insert({WithheldAlert: [WithheldAlert(a.id, at(), "paused") for a in first_alerts[40:]]})
    effect = effect_in(store)
    assert effect.treated.measured + effect.held_out.measured == 40
    assert (effect.verdict, effect.return_rate) == ("too_few", None)


def test_lopsided_arms_give_no_effect(store, first_alerts):
    lost = [alert for alert in first_alerts if alert.arm == "held_out"]
    store.insert({WithheldAlert: [WithheldAlert(alert.id, at(), "paused") for alert in lost]})
    store.execute("DELETE FROM alerts_data WHERE arm = 'held_out' AND server = 'other'")
    assert (effect_in(store).verdict, effect_in(store).revenue) == ("ratio_mismatch", None)


def test_a_replayed_store_is_called_an_a_a_test(tmp_path):
    (file := tmp_path / "log.jsonl").write_text("".join(f"{json.dumps(e)}\n" for e in log()))
    options = [part for text in (*RULE, "churn.enabled=false") for part in ("--set", text)]
    playpulse("replay", file, "--store", tmp_path / "s", *options)
    shown = playpulse("experiments", "--store", tmp_path / "s").stdout
    assert "A/A test" in shown
    assert "more people are needed" in shown


def test_a_planted_effect_is_found_in_a_closed_loop(store):
    game = Game(seed=1, pull=0.5)
    (effect,) = measure(store, [game])
    planted = fmean(returned for returned, _ in game.gains.values())
    assert effect.verdict == "more_return"
    assert effect.return_rate.low < planted < effect.return_rate.high


def test_treatment_does_not_teach_the_model_that_high_risk_is_safe():
    def risk_of_the_quiet(pull, holdout):
        game = Game(seed=1, pull=pull, holdout=holdout, assignments=("alerts.max_per_person=99",))
        game.assignments += (f"rules.{game.rule}.cooldown_days=0",)
        model = game.play().worlds["s1"].state.model("churn", None)
        typical = dict(zip(model.slots, model.typical, strict=False))
        return model.predict_proba_one(typical | {"absent": 3})[True]

    untreated, marked, unmarked = (risk_of_the_quiet(*c) for c in ((0, 0), (1, 0.3), (1, 0)))
    assert unmarked < untreated - 0.1
    assert marked == pytest.approx(untreated, abs=0.07)
