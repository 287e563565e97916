import json
from statistics import fmean

import pytest

from benchmarks.experiments import always_covered, daily_looks
from benchmarks.experiments_game import APPEAL, Game
from online_models.churn import Absence
from playpulse.experiments.effects import measure_effects
from playpulse.reports.game import describe_game
from processors.people.churn.processor import Churn
from schemas.tables.alerts import Alert
from schemas.tables.deliveries import WithheldAlert
from tests.cli import playpulse
from tests.driving import at
from tests.retention.expiring import counts, expire
from tests.rules.ruling import fail, rule, ruled

RULE = rule(holdout=0.5, window_days=2, cooldown_days=0)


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
    # A single look would need 3,000, and the freedom to look every day costs about twice that.
    assert 5_000 < effect.more_needed < 6_500


def test_the_earliest_assignment_of_all_a_persons_ids_stands(store):
    """Each is enrolled as a guest and then under an account, before the two are linked."""
    people = range(40)
    paid = {"type": "purchase", "amount": 2}
    log = [
        *(fail(f"guest{n}", n / 100) for n in people),
        *(fail(f"pc{n}", 60, account=f"a{n}") for n in people),
        *({"ts": at(days=1), "player": f"pc{n}", "guest_id": f"guest{n}"} | paid for n in people),
        *(fail(f"guest{n}", days=3) for n in people),
    ]
    rows = ruled(*RULE).feed(log).engine.take_rows()
    store.insert(rows)
    as_guests, as_accounts = ([a.arm for a in rows[Alert][at : at + 40]] for at in (0, 40))
    assert as_guests != as_accounts
    enrolled = dict(store.query("SELECT player, arm FROM experiment_enrolments").rows)
    assert enrolled == {f"guest{n}": as_guests[n] for n in people}
    effect = effect_in(store)
    for arm in (effect.treated, effect.held_out):
        assert (arm.return_rate, arm.revenue) == (1, 2)


@pytest.mark.parametrize("expired", [False, True])
def test_on_a_shared_tablet_each_account_has_its_own_outcome(store, expired):
    def on_tablet(minutes, account, **fields):
        return {"ts": at(minutes, days=1), "player": "tablet", "account": account} | fields

    log = [
        *(fail(name, account=name) for name in ("ann", "bob", "cy")),
        on_tablet(0, "ann"),
        on_tablet(1, "ann", type="purchase", amount=3),
        on_tablet(5, "bob"),
        on_tablet(9, "cy", ts=at(days=3)),
    ]
    store.insert(ruled(*RULE).feed(log).engine.take_rows())
    if expired:
        expire(store, events_days=1, results_days=1)
        assert counts(store, "visits", "events") == [0, 0]
    sql = "SELECT account, kind, revenue FROM experiment_outcomes WHERE kind != 'play' ORDER BY at"
    assert store.query(sql).rows == [
        ["ann", "return", 0],
        ["ann", "purchase", 3],
        ["bob", "return", 0],
    ]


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


@pytest.mark.slow
def test_a_replayed_store_is_called_an_a_a_test(tmp_path):
    (file := tmp_path / "log.jsonl").write_text("".join(f"{json.dumps(e)}\n" for e in log()))
    assignments = (*RULE, "rules.help.targeting=effect", "churn.enabled=false")
    options = [part for text in assignments for part in ("--set", text)]
    playpulse("replay", file, "--store", tmp_path / "s", *options)
    shown = playpulse("experiments", "--store", tmp_path / "s").stdout
    assert "A/A test" in shown
    assert "gain of targeting" in shown
    assert "more people are needed" in shown


def test_a_planted_effect_is_found_in_a_closed_loop(store):
    game = Game(seed=1, pull=1, people=900, days=6, stay_days=1, variants=True)
    (looks,) = daily_looks(store, [game])
    first, *_, last = looks.values()
    assert (first.decision.action, last.decision.variant, last.targeting) == ("wait", "gems", None)
    assert always_covered(game, looks, "return_rate", [*APPEAL, "all"])


@pytest.mark.slow
def test_the_gain_of_targeting_is_found_in_a_closed_loop(store, monkeypatch):
    monkeypatch.setitem(APPEAL, "gems", {"mobile": 1, "pc": 0})
    monkeypatch.setitem(APPEAL, "skin", {"mobile": 0, "pc": 1})
    keys = {"targeting": "effect"}
    game = Game(1, 1, people=3_000, days=14, holdout=0.4, stay_days=0.1, variants=True, keys=keys)
    (looks,) = daily_looks(store, [game], every=11)
    first, last = looks.values()
    assert first.targeting.text.startswith("The gain of targeting is given once")
    assert last.targeting.text.startswith("The model's choices beat random ones")
    assert last.targeting.model.enrolled + last.targeting.random.enrolled == 3_000
    assert last.decision.text.startswith("Ship it")
    assert "chosen_by" not in {segment.name for segment in last.segments}
    assert always_covered(game, looks, "return_rate", [*APPEAL, "all", "gain"])


@pytest.mark.slow
def test_treatment_does_not_teach_the_model_that_high_risk_is_safe():
    def risk_of_the_quiet(pull, holdout):
        game = Game(seed=1, pull=pull, holdout=holdout, assignments=("alerts.max_per_person=99",))
        game.keys = {"cooldown_days": 0}
        people = game.play().game
        model = next(each for each in people.processors if isinstance(each, Churn))._learning.model
        return model.predict_proba_one(Absence(model.typical.astype("float32"), absent=3))[True]

    untreated, marked, unmarked = (risk_of_the_quiet(*c) for c in ((0, 0), (1, 0.3), (1, 0)))
    assert unmarked < untreated - 0.1
    assert marked == pytest.approx(untreated, abs=0.07)
