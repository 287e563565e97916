from collections import Counter

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from online_models.ordinal_ridge import OrdinalRidge


def taught(count):
    rng = np.random.default_rng(0)
    z = rng.normal(size=(count, 3))
    z[:20, 2] = 0
    y = 1 + np.digitize(z @ [0.5, -0.3, 0.2] + rng.normal(size=count), [-1.8, -1, -0.3])
    x, model = z * [1, 1_000, 0.01], OrdinalRidge()
    examples = [{name: value for name, value in enumerate(row) if value} for row in x.tolist()]
    for example, answer in zip(examples, y.tolist(), strict=True):
        model.learn_one(example, answer)
    return model, examples, x, y


def test_it_equals_batch_ridge_even_when_a_feature_appears_late():
    model, examples, x, y = taught(200)
    expected = make_pipeline(StandardScaler(), Ridge(model.l2)).fit(x, y).predict(x).clip(1, 4)
    assert [model.expected_one(example) for example in examples] == pytest.approx(expected)


def test_each_class_is_predicted_about_as_often_as_it_is_given():
    model, examples, _, y = taught(2_000)
    predicted = Counter(map(model.predict_one, examples))
    for answer, count in Counter(y.tolist()).items():
        assert predicted[answer] == pytest.approx(count, abs=50)


def test_with_nothing_to_go_on_it_gives_the_commonest_answer():
    model = OrdinalRidge()
    assert model.predict_one({}) is None
    for answer in (2, 4, 2):
        model.learn_one({"constant": 0.1}, answer)
    assert model.predict_one({"constant": 5.0}) == 2


def test_its_size_is_bounded():
    model = OrdinalRidge(max_features=5)
    for number in range(20):
        model.learn_one({f"a{number}": 1.0, f"b{number}": 1.0}, 1 + number % 4)
    assert len(model.weights) == 5
