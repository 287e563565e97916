"""Runs each kernel once. Loading them takes a second, and a first compilation twenty."""

from importlib import import_module

import numpy as np

from online_models.blend import Blend
from online_models.churn import ReturnHazard
from online_models.log_regression import LogRegression
from online_models.neighbors import Neighbors
from online_models.ordinal_ridge import OrdinalRidge
from schemas.settings import Analysis


def warm_up(settings: Analysis) -> None:
    if settings.churn.enabled:
        import_module("river.drift")
        hazard = ReturnHazard()
        # Read-only, as the engine's are: Numba compiles apart for those.
        traits = np.frombuffer(bytes(4 * hazard.capacity), np.float32)
        hazard.learn(traits, 0.0, 0.0, True)
        hazard.assess(traits, 0.0, 0.0, np.zeros(hazard.capacity, np.int64), np.zeros(1))
    if settings.forecasts.enabled:
        for model in (blend := Blend(), Neighbors(k=1), LogRegression(examples_per_term=0)):
            model.learn_one({"last": 1.0}, 1.0)
            model.predict_one({"last": 1.0})
        blend.weights()
    if settings.enjoyment.enabled:
        OrdinalRidge().learn_one({"level": 1.0}, 1)
    if settings.sabaf.enabled:
        from online_models.alignment import Aligner

        Aligner(1, -1, -1, {}).profiles(b"S", [b"S"], [b"S"])
