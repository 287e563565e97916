"""Checks that every River estimator in online_models/ must pass. They are found, not listed."""

import importlib
import inspect
import pkgutil
import random

import msgspec
import pytest
from river import base, drift, linear_model, optim

import online_models
from online_models import snapshot


def estimators():
    for info in pkgutil.walk_packages(online_models.__path__, "online_models."):
        for _, kind in inspect.getmembers(importlib.import_module(info.name), inspect.isclass):
            if kind.__module__ == info.name and issubclass(kind, base.Classifier | base.Regressor):
                yield kind


def examples(model, count, seed):
    chance = random.Random(seed)
    names = getattr(model, "inputs", ("a", "b", "c"))
    for _ in range(count):
        x = {name: chance.uniform(0.5, 3) for name in names}
        y = sum(x.values()) / len(x) + chance.uniform(-0.2, 0.2)
        if isinstance(model, base.Classifier):
            y = min(round(y * 1.5), 4) if model._multiclass else y > 1.75
        yield x, y


def probabilities(model, x):
    try:
        return tuple(model.predict_proba_one(x).items())
    except (AttributeError, NotImplementedError):
        return None


def learn(model, count, seed):
    """Predict, then learn, each example. Gives the predictions."""
    predictions = []
    for x, y in examples(model, count, seed):
        predictions.append((model.predict_one(x), probabilities(model, x)))
        model.learn_one(x, y)
    return predictions


def saved(model):
    return msgspec.msgpack.encode(snapshot.dump(model))


def check_restore(build):
    model = build()
    learn(model, 300, seed=1)
    restored = snapshot.load(msgspec.msgpack.decode(saved(model)), into=build())
    later = learn(model, 100, seed=2)
    assert len(set(later)) > 1
    assert learn(restored, 100, seed=2) == later
    assert saved(restored) == saved(model)


def check_bounded(build):
    model = build()
    learn(model, 1500, seed=1)
    size = len(saved(model))
    learn(model, 1500, seed=2)
    assert len(saved(model)) <= size * 1.05 + 16


@pytest.mark.parametrize("check", [check_restore, check_bounded])
@pytest.mark.parametrize("build", list(estimators()))
def test_estimator(build, check):
    check(build)


def test_rivers_own_models_restore_with_their_optimiser():
    check_restore(lambda: linear_model.LinearRegression(optim.Adam()))


class HidesItsState(base.Regressor):
    def __init__(self):
        seen = []
        self.learn_one = lambda x, y: seen.append(y)
        self.predict_one = lambda x: len(seen)

    learn_one = predict_one = None


class Hoards(base.Regressor):
    def __init__(self):
        self.seen = []

    def learn_one(self, x, y):
        self.seen.append(y)

    def predict_one(self, x):
        return len(self.seen)


@pytest.mark.parametrize(
    ("broken", "check"), [(HidesItsState, check_restore), (Hoards, check_bounded)]
)
def test_the_checks_reject_a_broken_model(broken, check):
    with pytest.raises(AssertionError):
        check(broken)


def test_a_snapshot_of_another_model_is_refused():
    with pytest.raises(snapshot.SnapshotMismatch):
        snapshot.load(snapshot.dump(Hoards()), into=drift.PageHinkley())
