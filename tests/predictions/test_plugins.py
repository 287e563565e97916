import os
import pickle
import random
import re
import subprocess
import sys

import msgspec
import pytest
from sklearn.metrics import roc_auc_score

from processors.people.descriptions.processor import Descriptions
from processors.people.learners.plugins import PLUGINS
from processors.people.predictions.processor import Predictions
from schemas.errors import SettingsError
from schemas.time import DAY
from streams.plugins.pickles import Pickles
from tests.churn.logs import in_order, login
from tests.cli import ROOT, playpulse, query, replay
from tests.driving import Run, at
from tests.predictions import models
from tests.predictions.shop import BUYS, plugged, shop, verdicts

OWN = "tests.predictions.models:"
EVENTS = shop(250, 14)
HALF = len(EVENTS) // 2


def each_stock_model():
    return [
        setting.replace("buys", name)
        for name in models.STOCK
        for setting in (*BUYS, f"predictions.buys.model={OWN}{name}")
    ]


def opinions(run):
    """What each model itself says, whether or not it is served."""
    questions = run.engine.people.game.processor(Predictions)._questions
    probe = run.engine.people.game.processor(Descriptions).vocabulary.pack
    features = [{"sessions": 1.0, "events.shop": n, "session_events.shop": n} for n in (0.0, 0.7)]
    return {
        name: [
            each.answer(0, probe(x)).lesson.values[f"predictions/{name}/custom"] for x in features
        ]
        for name, each in questions.items()
    }


GO_ON = """
import sys, msgspec
from processors.engine import Engine
from tests.predictions.test_plugins import *
run = plugged(*each_stock_model())
run.engine = Engine.restore(msgspec.msgpack.decode(sys.stdin.buffer.read()))
sys.stdout.buffer.write(msgspec.json.encode([hash("x"), opinions(run.feed(EVENTS[HALF:]))]))
"""


@pytest.mark.slow
def test_stock_models_predict_the_same_after_a_restart_in_another_process():
    whole = opinions(plugged(*each_stock_model()).feed(EVENTS))
    saved = plugged(*each_stock_model()).feed(EVENTS[:HALF]).restart().saved
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    answer = subprocess.run(
        [sys.executable, "-c", GO_ON],
        input=msgspec.msgpack.encode(saved),
        env=os.environ | {"PYTHONHASHSEED": seed},
        cwd=ROOT,
        stdout=subprocess.PIPE,
        check=True,
    )
    their_hash, restarted = msgspec.json.decode(answer.stdout)
    assert their_hash != hash("x")
    assert restarted == whole
    assert all(low != high for low, high in (whole["logistic"], whole["with_lambdas"]))


def puzzle(days=16):
    """They leave when two counts differ, which no weight on either can show."""
    chance, events = random.Random(1), []
    for number in range(500):
        day = chance.uniform(0, days)
        while day < days:
            a, b = chance.choices([(1, 1), (2, 2), (1, 2), (2, 1)], [2, 2, 1, 1])[0]
            events.append(login(f"p{number}", day, counts={"a": a, "b": b}))
            day += days if a != b else chance.uniform(0.2, 0.9)
    return in_order(events)


def test_the_challenger_that_has_been_better_is_served_and_a_worse_one_never():
    run = plugged(
        *("churn.horizon_days=2", f"plugins.features={OWN}hints"),
        *(f"churn.challengers.good={OWN}reader", f"churn.challengers.bad={OWN}contrarian"),
    ).feed(puzzle())
    scores = run.rows("churn_scores")
    assert "bad" not in {row["model"] for row in scores}
    late = [row for row in scores if row["at"] > at(days=12)]
    assert {(row["model"], round(row["risk"], 2)) for row in late} == {
        ("good", 0.05),
        ("good", 0.95),
    }
    found = {name: (row["verdict"], row["serving"]) for name, row in verdicts(run).items()}
    assert found["churn/good"] == ("better", "model")
    assert found["churn/bad"] == ("worse", "churn/good")
    assert found["churn"][1] == "churn/good"


def served(run):
    return [(row["person"], row["at"], row["value"]) for row in run.rows("predictions")]


@pytest.fixture(scope="module")
def without_plugins():
    return served(Run(*BUYS).feed(EVENTS[:HALF]))


@pytest.mark.parametrize(
    ("setting", "function", "why"),
    [
        ("predictions.buys.model", "fails_to_learn", "ZeroDivisionError: planted"),
        ("predictions.buys.model", "fails_to_build", "SystemExit: planted"),
        ("predictions.buys.model", "gives_no_chance", "no chance from 0 to 1"),
        ("predictions.buys.model", "cannot_be_saved", "generator"),
        ("predictions.buys.model", "forgets_to_return", "but gives NoneType"),
        ("predictions.buys.model", "regressor", "but gives LinearRegression"),
        ("predictions.buys.model", "panics", "Panic: planted"),
        ("plugins.features", "built_in_name", "spend is kept for a built-in feature"),
        ("plugins.features", "wordy_features", "stage is not a finite number"),
    ],
)
def test_a_plugin_that_fails_is_set_aside_once_and_stops_nothing(
    setting, function, why, without_plugins
):
    run = plugged(*BUYS, f"{setting}={OWN}{function}")
    run.feed(EVENTS[: HALF // 2]).restart().feed(EVENTS[HALF // 2 : HALF])
    assert why in run.row("alerts", rule="plugin_set_aside")["reasons"][0]
    assert why in run.row("models", verdict="set aside")["note"]
    assert served(run) == without_plugins


def test_a_plugin_with_endless_names_is_set_aside():
    run = plugged(*BUYS, f"plugins.features={OWN}endless_names").feed(EVENTS[:HALF])
    assert "over 128 different names" in run.row("models", verdict="set aside")["note"]


def test_a_large_feature_is_given_as_a_reason():
    run = plugged(*BUYS, f"plugins.features={OWN}large_feature").feed(EVENTS[:HALF])
    reasons = {reason for row in run.rows("predictions") for reason in row["reasons"]}
    assert "gold: 5,000, high for this game" in reasons


def test_a_model_may_select_what_nobody_has_had_yet():
    run = plugged(*BUYS, f"predictions.buys.model={OWN}selects_an_event")
    run.feed([login("early", -3), login("early", -0.5), *EVENTS[:HALF]])
    assert run.rows("models", verdict="set aside") == []
    assert verdicts(run)["predictions/buys/custom"]["scored"] > 50


def test_examples_that_lack_a_new_feature_are_not_learnt():
    run = plugged(*BUYS).feed(EVENTS[:HALF])
    changed = plugged(*BUYS, f"plugins.features={OWN}large_feature").engine.settings
    run.engine.configure(changed)
    run.feed(event for event in EVENTS[HALF:] if event["ts"] < EVENTS[HALF]["ts"] + 1.9 * DAY)
    assert run.engine.people.game.learners.standings.need("predictions/buys").falses == 0
    assert verdicts(run.feed(EVENTS[-100:]))["predictions/buys"]["examples"] > 0


def test_a_challenger_that_is_certain_is_not_taken_for_a_cancel():
    run = plugged(
        *("churn.horizon_days=2", f"plugins.features={OWN}certain"),
        f"churn.challengers.sure={OWN}reader",
    ).feed(puzzle(8))
    assert 0.99 < max(row["risk"] for row in run.rows("churn_scores", model="sure")) < 1


def test_logged_settings_import_nothing():
    run = Run(*BUYS, "predictions.buys.model=this:s").feed(EVENTS[:100]).restart()
    assert "this" not in sys.modules
    assert "don't name it" in verdicts(run)["predictions/buys/custom"]["note"]


def test_a_process_without_the_plugin_keeps_its_model():
    run = plugged(*BUYS, f"predictions.buys.model={OWN}logistic").feed(EVENTS[:HALF]).restart()
    before, plugin = dict(run.saved), PLUGINS.pop(f"{OWN}logistic")
    run.restart().restart()
    PLUGINS[f"{OWN}logistic"] = plugin
    assert run.restart().saved == before


@pytest.mark.parametrize(
    "name", ["no_such_module:build", "tests.no_such_module:build", f"{OWN}no_such_function"]
)
def test_a_plugin_that_is_not_there_is_refused(name):
    with pytest.raises(SettingsError, match=f"the plug-in {name} was not found"):
        plugged(*BUYS, f"predictions.buys.model={name}")


class Touches:
    def __init__(self, call, *arguments):
        self.reduced = call, arguments

    def __reduce__(self):
        return self.reduced


def test_a_stored_model_can_call_nothing_but_allowed_classes(tmp_path):
    target, pickles = tmp_path / "made", Pickles(models.logistic)
    for call in (os.mkdir, open, getattr, subprocess.Popen, models.fails_to_build):
        for dump in (pickle.dumps, pickles.dump):
            with pytest.raises(pickle.UnpicklingError):
                pickles.load(dump(Touches(call, str(target))))
    assert not target.exists()


def test_a_stored_model_gets_no_method_of_a_class_that_is_not_allowed():
    pickles = Pickles(models.logistic)
    assert pickles.load(pickles.dump(models.logistic().learn_one))
    with pytest.raises(pickle.UnpicklingError, match="no method that may be loaded"):
        pickles.load(pickles.dump(random.Random(1).randrange))


def test_a_held_method_stays_with_its_restored_owner():
    pickles, model = Pickles(models.draws), models.draws()
    model.draw()
    assert pickles.load(pickles.dump(model)).draw() == model.draw()


def write(path, events):
    path.write_bytes(b"\n".join(map(msgspec.json.encode, events)))
    return path


@pytest.mark.slow
def test_a_new_prediction_is_warm_at_once_and_a_model_that_cannot_be_loaded_is_retrained(tmp_path):
    events, store = shop(600, 24), tmp_path / "store"
    (tmp_path / "helper.py").write_text(
        "from tests.predictions.models import logistic as build\n"
        "class Part: pass\n"
        "def model():\n    built = build()\n    built.part = Part()\n    return built\n"
    )
    (tmp_path / "mine.py").write_text("import helper\ndef build(): return helper.model()\n")
    (config := tmp_path / "game.toml").write_text(
        '[predictions.buys]\ntarget = "purchase"\nwithin_days = 2\nwhen = "purchases == 0"\n'
        'model = "mine:build"\n'
    )
    cuts = [at(days=days) for days in (0, 16, 20, 30)]
    first, second, third = (
        write(tmp_path / f"{n}.jsonl", [e for e in events if cuts[n] <= e["ts"] < cuts[n + 1]])
        for n in range(3)
    )
    replay(first, "--store", store)
    assert (
        "predictions/buys/custom" in replay(second, "--store", store, "--config", config)["trained"]
    )
    helper = tmp_path / "helper.py"
    helper.write_text(helper.read_text().replace("Part", "Renamed"))
    again = replay(third, "--store", store, "--config", config)
    assert again["trained"] == ["predictions/buys/custom"]
    assert query(store, "SELECT DISTINCT model FROM predictions") == [{"model": "custom"}]

    rows = query(store, "SELECT value, happened FROM prediction_results")
    report = msgspec.json.decode(playpulse("evaluate", "--json", "--store", store).stdout)

    auc = roc_auc_score([row["happened"] for row in rows], [row["value"] for row in rows])
    assert report["predictions"]["rows"][0]["auc"] == pytest.approx(auc, abs=0.005)
    assert auc > 0.8


@pytest.mark.slow
def test_settings_that_change_without_a_new_log(tmp_path):
    log, store = write(tmp_path / "log.jsonl", EVENTS[:HALF]), tmp_path / "store"

    def run(*assignments):
        flags = [word for each in assignments for word in ("--set", each)]
        trained = replay(log, "--store", store, *flags)["trained"]
        report = msgspec.json.decode(playpulse("evaluate", "--json", "--store", store).stdout)
        shown = [row["model"] for row in report["verdicts"]["rows"] if "predict" in row["model"]]
        return trained, shown, len(report["predictions"]["rows"]) > 0

    assert run(*BUYS) == ([], ["predictions/buys"], True)
    trained, shown, has_results = run(*BUYS, "predictions.buys.target=shop")
    assert "predictions/buys" in trained
    assert (shown, has_results) == (["predictions/buys"], False)
    assert run(*BUYS, "predictions.buys.enabled=false")[:2] == ([], [])


@pytest.mark.slow
def test_the_guides_example(tmp_path):
    guide, folder = (ROOT / "docs/guides/your-own-model.md").read_text(), ROOT / "examples"
    code, settings = (
        re.search(rf"(?s)```{kind}\n(.*?)```", guide)[1] for kind in ("python", "toml")
    )
    assert (folder / "my_models.py").read_text().endswith(code)
    assert (folder / "my-models.toml").read_text() == settings
    assert len([line for line in (code + settings).splitlines() if line]) < 30
    log, store = write(tmp_path / "log.jsonl", shop(300, 25)), tmp_path / "store"
    assert replay(log, "--store", store, "--config", folder / "my-models.toml")["set_aside"] == {}
    judged = query(store, "SELECT model FROM models WHERE scored > 100")
    assert {"churn/forest", "predictions/comes_back/custom"} <= {row["model"] for row in judged}
