"""What to expect of players who may never have played together."""

from typing import Annotated, get_args

import msgspec

from playpulse.reports.characters import Character
from playpulse.reports.company import shared_tasks
from playpulse.reports.game import Game
from playpulse.reports.group_model import GroupModel, Outcome, Prediction, group_settings
from schemas.fields import doc
from sinks.store import Store

TASKS_OFFERED = 30


class LineUp(msgspec.Struct):
    roster: list[Character]
    level_diversity: float | None = None
    class_diversity: float | None = None
    familiarity1: float | None = None
    familiarity2: float | None = None
    predictions: Annotated[
        dict[str, Prediction], doc("`efficiency` and `success`, each once its model is ready")
    ] = {}
    tasks: Annotated[list[str], doc("Those that groups nearest their level have done")] = []
    lacking: Annotated[dict[str, str], doc("For each outcome with no prediction, why")] = {}


def predict_line_up(
    store: Store, game: Game, roster: list[Character], task: str | None = None
) -> LineUp:
    """As if they did a task now. It takes two players to have indices and predictions."""
    if len(roster) < 2:
        return LineUp(roster)
    server = roster[0].server
    model = GroupModel(store, server, group_settings(store, server), roster, task)
    remembered = game.today - model.settings.memory_days
    pairs = [
        pair
        for pair in shared_tasks(store, server, [who.player for who in roster], game.today)
        if pair["player"] < pair["companion"] and pair["last_day"] >= remembered
    ]
    inputs = model.describe(roster, len(pairs), sum(pair["recent_tasks"] for pair in pairs))
    predictions = model.predict(roster, inputs)
    lacking = {name: model.why_not(name) for name in get_args(Outcome) if name not in predictions}
    return LineUp(roster, *inputs, predictions, _tasks_near(store, server, roster), lacking)


def _tasks_near(store: Store, server: str, roster: list[Character]) -> list[str]:
    levels = [who.level for who in roster if who.level is not None]
    rows = store.query(
        f"""
        SELECT substring(term, length('task/') + 1) FROM group_terms
        WHERE server = %(server)s AND startsWith(term, 'task/')
        ORDER BY round(abs(level - %(level)s)), greatest(efficiency_tasks, success_tasks) DESC, term
        LIMIT {TASKS_OFFERED}
        """,
        {"server": server, "level": sum(levels) / max(len(levels), 1)},
    ).rows
    return sorted(task for (task,) in rows)
