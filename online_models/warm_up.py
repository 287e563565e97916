"""Runs each kernel once. Loading them takes a second, and a first compilation twenty."""

from importlib import import_module

import numpy as np

from online_models.blend import Blend
from online_models.churn import Absence, ReturnHazard
from online_models.least_squares import add_examples, ridge, solve
from online_models.log_regression import LogRegression
from online_models.logistic import NewtonLogistic
from online_models.neighbors import Neighbors
from online_models.ordinal_ridge import OrdinalRidge
from schemas.settings import Analysis


def warm_up(settings: Analysis) -> None:
    if settings.churn.enabled:
        import_module("river.drift")
        hazard = ReturnHazard(min_examples=0)
        # Read-only, as the engine's are: Numba compiles apart for those.
        zeros = np.frombuffer(bytes(4 * hazard.capacity), np.float32)
        absence = Absence(zeros, sparse=zeros[:2])
        hazard.learn_one(absence, True)
        hazard.predict_proba_one(absence)
        hazard.sparse_pushes(absence, 1.0, 0.0)
    if settings.predictions:
        NewtonLogistic().learn_one({}, True)
        NewtonLogistic().predict_proba_one({})
    if settings.forecasts.enabled:
        blend = Blend(window=1)
        for model in (blend, blend, Neighbors(k=1), LogRegression(examples_per_term=0)):
            model.learn_row(np.ones(1), 1.0)
            model.predict_row(np.ones(1))
        blend.weights()
    if settings.groups.enabled:
        solve(np.ones((1, 2)))
        add_examples(np.zeros(1), np.zeros(1), np.zeros((1, 1)), np.ones((1, 1)), 1)
        ridge(np.zeros(2), np.ones((2, 2)), 1.0)
    if settings.enjoyment.enabled:
        OrdinalRidge().learn_one({"level": 1.0}, 1)
    if settings.sabaf.enabled:
        from online_models.alignment import Aligner

        Aligner(1, -1, -1, {}).profiles(b"S", [b"S"], [b"S"])
