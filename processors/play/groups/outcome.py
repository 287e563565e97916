"""Every prediction of one outcome of a group task, and each one's contest with the mean."""

from dataclasses import dataclass, field
from typing import Any, Final

from mypy_extensions import mypyc_attr

from online_models.contest import Contest, with_verdict
from online_models.group_best import Errors, Fit, GroupBest
from online_models.group_inputs import METHODS, Features, Predictions
from online_models.group_regression import GroupRegression
from online_models.losses import losses, measure
from processors.play.world import World
from processors.runtime.state import Declared
from schemas.tables.models import ModelRow

BASELINE: Final = "the mean of earlier tasks"


@mypyc_attr(acyclic=True)
@dataclass(slots=True)
class Contests:
    of_methods: list[Contest] = field(default_factory=lambda: [Contest() for _ in METHODS])


MODELS: Final = Declared("groups/models", "server", GroupRegression)
BEST: Final = Declared(
    "groups/best", "server", GroupBest, {"fit": Fit, "errors": Errors, "contest": Contest}
)
CONTESTS: Final = Declared("groups/contests", "server", Contests, {"contest": Contest})
STATE: Final[list[Declared[Any]]] = [MODELS, BEST, CONTESTS]


@mypyc_attr(acyclic=True)
class Expected:
    """What was said of a task before its outcome was learnt."""

    def __init__(self, features: Features, inputs: list[float], thesis: Predictions) -> None:
        self.features = features
        self.inputs = inputs
        self.thesis = thesis
        self.with_task: float | None = None
        self.line_up: float | None = None
        self.model: float | None = None
        self.best: float | None = None
        self.low: float | None = None
        self.high: float | None = None
        self.serving: str | None = None


class Outcome:
    def __init__(self, world: World, name: str) -> None:
        min_examples = world.settings.groups.min_examples
        self._world = world
        self._name = name
        self._min_examples = min_examples
        self._share = name == "success"
        self._models = world.state.models(MODELS, lambda: GroupRegression(min_examples))
        self._bests = world.state.store(BEST)
        self._contests = world.state.store(CONTESTS)

    def predict(self, features: Features, inputs: list[float], size: int) -> Expected:
        regression = self._models.get_or_create(self._name)
        said = Expected(features, inputs, regression.fits.evaluate(features, self._min_examples))
        if (mean := said.thesis[0]) is None:
            return said
        best = self._best()
        said.with_task = fitted = best.fitted(best.with_task, inputs, size)
        said.line_up = best.fitted(best.line_up, inputs, size)
        if fitted is not None:
            said.model = best.corrected(best.with_task, fitted)
        if (estimate := best.serve(fitted, mean, size)) is not None:
            said.best, said.low, said.high = estimate
            said.serving = "model" if best.with_task.contest.serves_model else "baseline"
        return said

    def learn(self, said: Expected, outcome: float | None, size: int) -> float | None:
        """Gives the outcome in the form in which the records keep it."""
        if outcome is None:
            return None
        self._models.get_or_create(self._name).fits.update(said.features, outcome)
        best = self._best()
        mean, composition, familiarity, every = said.thesis
        if mean is not None:
            contests = self._contests.get_or_create(self._name).of_methods
            for index, predicted in enumerate([composition, familiarity, every]):
                if predicted is not None:
                    model_loss, mean_loss = losses(self._share, predicted, mean, outcome)
                    contests[index].update(model_loss, mean_loss)
            best.mean_errors.add(self._share, size, mean, outcome)
            if said.with_task is not None and said.line_up is not None:
                best.judge(best.with_task, said.with_task, mean, size, outcome)
                best.judge(best.line_up, said.line_up, mean, size, outcome)
        if (target := best.target(outcome, size)) is not None:
            best.learn(said.inputs, target)
        return target

    def report(self, at: int, version: int) -> None:
        regression, best = self._models.get_or_create(self._name), self._best()
        examples = regression.fits.examples
        ready = examples >= self._min_examples
        loss = measure(self._share)

        def row(method: str, parameters: dict[str, float], contest: Contest) -> ModelRow:
            name = f"groups/{self._name}/{method}"
            plain = ModelRow(self._world.server, name, at, examples, ready, parameters, version)
            # A log without XP has no efficiency to judge.
            return with_verdict(plain, contest, BASELINE, loss) if examples else plain

        thesis = regression.fits.parameters()
        contests = self._contests.get_or_create(self._name).of_methods
        for method, contest in zip(METHODS, contests, strict=True):
            compared = row(method, thesis[method], contest)
            compared.serving = f"groups/{self._name}/best" if examples else None
            self._world.emit(compared)
        for method, fit in [("best", best.with_task), ("line_up", best.line_up)]:
            parameters = best.parameters(fit) | {"mean": thesis["all"]["mean"]}
            self._world.emit(row(method, parameters, fit.contest))

    def _best(self) -> GroupBest:
        if (best := self._bests.get(self._name)) is None:
            self._bests.put(self._name, best := GroupBest(self._share))
        return best
