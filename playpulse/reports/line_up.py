"""What the group regressions predict for players who may never have played together."""

from typing import Annotated

import msgspec

from online_models.group_inputs import predict_from, to_features
from playpulse.reports.characters import Character, characters_of
from playpulse.reports.company import shared_tasks
from playpulse.reports.game import Game
from processors.groups import indices
from schemas.errors import SettingsError
from schemas.fields import doc
from schemas.settings.groups import GroupSettings
from sinks.store import Store


class Prediction(msgspec.Struct):
    predicted: float
    mean: float
    """Of all the server's group tasks."""


class LineUp(msgspec.Struct):
    roster: list[Character]
    level_diversity: float | None = None
    class_diversity: float | None = None
    familiarity1: float | None = None
    familiarity2: float | None = None
    predictions: Annotated[
        dict[str, Prediction], doc("`efficiency` and `success`, each once its model is ready")
    ] = {}


def predict_line_up(store: Store, game: Game, server: str, players: list[str]) -> LineUp:
    """As if they did a task now. It takes two players to have indices and predictions."""
    roster = characters_of(store, server, players)
    if unknown := set(players) - {who.player for who in roster}:
        raise SettingsError(f"the server {server!r:.80} has no player {min(unknown)!r:.80}")
    if (size := len(roster)) < 2:
        return LineUp(roster)

    ((engine,),) = store.query(
        "SELECT JSONExtractRaw(settings, 'groups') FROM analysis_settings WHERE server = %(name)s",
        {"name": server},
    ).rows
    remembered = game.today - msgspec.json.decode(engine, type=GroupSettings).memory_days
    pairs = [
        pair
        for pair in shared_tasks(store, server, players, game.today)
        if pair["player"] < pair["companion"] and pair["last_day"] >= remembered
    ]
    inputs = (
        indices.level_diversity([who.level for who in roster]),
        indices.class_diversity([who.class_ for who in roster]),
        *indices.familiarity(size, len(pairs), sum(pair["recent_tasks"] for pair in pairs)),
    )
    models = store.query(
        """
        SELECT splitByChar('/', model)[2], parameters FROM models
        WHERE server = %(server)s AND match(model, '^groups/.*/all$') AND ready
        """,
        {"server": server},
    ).rows
    predictions = {
        outcome: Prediction(predict_from(weights, to_features(size, *inputs)), weights["mean"])
        for outcome, weights in models
    }
    return LineUp(roster, *inputs, predictions)
