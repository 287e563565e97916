"""Learns survey answers from play, and estimates them for players who were never asked."""

from collections.abc import Callable
from typing import Final, get_args

from online_models.ordinal_ridge import OrdinalRidge
from processors.enjoyment import features
from processors.enjoyment.features import Features
from processors.enjoyment.state import EnjoymentState, Survey
from processors.happening import Happening
from processors.levels.processor import Levels
from processors.levels.stay import Stay
from processors.player import Player
from processors.sessions.processor import Sessions
from processors.sessions.session import Session
from processors.world import World
from schemas.tables.flow import EnjoymentPrediction, EnjoymentRow, FeatureSet, Question
from schemas.tables.models import ModelRow

ANSWERS: Final = 4
COUNTS_READ: Final = 24
MOTIVATIONS_KEPT: Final = 64


class Enjoyment:
    def __init__(self, world: World, sessions: Sessions, levels: Levels) -> None:
        self.scored: list[Callable[[Player], None]] = []
        """A player's expected `fun` and `quit` are new."""
        self._world = world
        self._min_answers = world.settings.enjoyment.min_answers
        self._combat_kinds = levels.combat_kinds
        self._survey = world.state.single("enjoyment", Survey)
        self._models = {
            (question, name): world.state.model(f"enjoyment/{question}/{name}", OrdinalRidge)
            for question in get_args(Question)
            for name in get_args(FeatureSet)
        }
        self._fun, self._quit = self._models["fun", "S3"], self._models["quit", "S3"]
        if world.settings.enjoyment.enabled:
            sessions.superseded.append(self._on_session_final)
            sessions.closed.append(self._score)
            levels.stepped.append(self._on_step)
            world.listen(self._on_survey, "survey")

    def _on_session_final(self, player: Player, session: Session) -> None:
        names = self._survey.count_names
        if session.counts and len(names) < COUNTS_READ:
            names += [name for name in session.counts if name not in names]
            del names[COUNTS_READ:]
        features.add_session(_habits(player), session, names)

    def _on_step(self, player: Player, left: Stay | None, _: Stay) -> None:
        if left is not None:
            features.add_level(_habits(player), left, self._combat_kinds)

    def _on_survey(self, player: Player, event: Happening) -> None:
        habits = _habits(player)
        for item, score in (event.row.motivations or {}).items():
            if item in habits.motivations or len(habits.motivations) < MOTIVATIONS_KEPT:
                habits.motivations[item] = score
        skill = features.skill_against_challenge(player)
        sets: dict[FeatureSet, Features] = {
            "S1": skill,
            "S2": skill | features.motivations(habits) if habits.motivations else {},
            "S3": skill | self._behaviour(player, event.ts),
        }
        habits.surveyed = True
        if event.row.fun is not None:
            self._answer(event, "fun", event.row.fun, sets)
        if event.row.quit is not None:
            self._answer(event, "quit", event.row.quit, sets)

    def _answer(
        self, event: Happening, question: Question, answer: int, sets: dict[FeatureSet, Features]
    ) -> None:
        world = self._world
        tally = self._survey.answers.setdefault(question, [0] * ANSWERS)
        majority = 1 + tally.index(max(tally)) if any(tally) else None
        tally[answer - 1] += 1
        for name, x in sets.items():
            if not x:
                continue
            model = self._models[question, name]
            world.emit(
                EnjoymentPrediction(
                    server=world.server,
                    question=question,
                    features=name,
                    player=event.player,
                    answer_number=sum(tally),
                    at=event.ts,
                    answer=answer,
                    predicted=model.predict_one(x) if self._ready(model) else None,
                    expected=self._expected(model, x),
                    majority=majority,
                    version=event.version,
                )
            )
            model.learn_one(x, answer)
            world.emit(
                ModelRow(
                    server=world.server,
                    model=f"enjoyment/{question}/{name}",
                    at=world.now,
                    examples=model.examples,
                    ready=self._ready(model),
                    parameters=model.weights | {"intercept": model.intercept},
                    version=event.version,
                )
            )

    def _score(self, player: Player, _: Session) -> None:
        if not (self._ready(self._fun) or self._ready(self._quit)):
            return
        world, habits = self._world, _habits(player)
        if (today := world.calendar.day(world.now)) == habits.scored_day:
            return
        habits.scored_day = today
        x = features.skill_against_challenge(player) | self._behaviour(player, world.now)
        habits.fun, habits.quit = self._expected(self._fun, x), self._expected(self._quit, x)
        world.emit(
            EnjoymentRow(
                server=world.server,
                player=player.id,
                at=world.now,
                fun=habits.fun,
                quit=habits.quit,
                surveyed=habits.surveyed,
                version=player.version,
            )
        )
        for notify in self.scored:
            notify(player)

    def _behaviour(self, player: Player, now: int) -> Features:
        names = self._survey.count_names
        return features.behaviour(player, _habits(player), now, names, self._combat_kinds)

    def _ready(self, model: OrdinalRidge) -> bool:
        return model.examples >= self._min_answers

    def _expected(self, model: OrdinalRidge, x: Features) -> float | None:
        return model.expected_one(x) if self._ready(model) else None


def _habits(player: Player) -> EnjoymentState:
    if player.play.enjoyment is None:
        player.play.enjoyment = EnjoymentState()
    return player.play.enjoyment
