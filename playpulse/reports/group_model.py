"""The engine's `best` group predictions, worked out from the store for any line-up."""

from statistics import fmean
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from online_models.group_best import estimate_from
from online_models.group_inputs import to_features
from online_models.group_records import Record, best_inputs, level_terms
from playpulse.reports.characters import Character
from processors.play.groups import indices
from schemas.errors import SettingsError
from schemas.fields import doc
from schemas.settings.groups import GroupSettings
from sinks.store import Store

Outcome = Literal["efficiency", "success"]

_RECORD = "efficiency, success, efficiency_tasks, success_tasks"
_NEEDS = {"efficiency": "`xp` and a length", "success": "an `outcome`"}


class Inputs(NamedTuple):
    level_diversity: float | None
    class_diversity: float | None
    familiarity1: float | None
    familiarity2: float | None


class Prediction(msgspec.Struct):
    predicted: Annotated[float, doc("Efficiency is that of all members together")]
    mean: Annotated[float, doc("Of all the server's group tasks")]
    low: Annotated[float | None, doc("The lower end of the 80% interval")]
    high: float | None
    serving: Annotated[str, doc("`model`, or `baseline` if `predicted` is only the mean")]


class GroupModel:
    """For groups drawn from these players, at one task or at those usual for their level."""

    def __init__(
        self,
        store: Store,
        server: str,
        settings: GroupSettings,
        players: list[Character],
        task: str | None = None,
    ) -> None:
        params = {
            "server": server,
            "players": ["", *(who.player for who in players)],
            "task": f"task/{task}",
            "method": "line_up" if task is None else "best",
        }
        # Until a store of 0.1.0 gets a new task, only its All regression knows the mean.
        self._models = store.query(
            """
            WITH splitByChar('/', model) AS parts, parts[3] = 'all' AS old
            SELECT parts[2] AS outcome, parameters, if(old, 'baseline', toString(serving))
            FROM models
            WHERE server = %(server)s AND ready AND parts[1] = 'groups'
                AND parts[3] IN (%(method)s, 'all')
            ORDER BY outcome, old LIMIT 1 BY outcome
            """,
            params,
        ).rows
        self._store, self._server = store, server
        self.settings = settings
        self._terms = _records(
            store,
            f"""
            SELECT term AS key, {_RECORD}, level, challenge, mean_efficiency, mean_success
            FROM group_terms
            WHERE server = %(server)s AND (startsWith(term, 'level/') OR term = %(task)s)
            """,
            params,
        )
        self._players = _records(
            store,
            f"SELECT player AS key, {_RECORD} FROM group_records "
            "WHERE server = %(server)s AND player IN %(players)s",
            params,
        )
        self._task = None if task is None else self._terms.get(f"task/{task}")
        if task is not None and self._task is None:
            raise SettingsError(
                f"no group on the server {server!r:.80} has a result at the task {task!r:.80}"
            )

    def why_not(self, outcome: Outcome) -> str:
        """Why an outcome has no prediction."""
        if not self.settings.enabled:
            return "Group analysis is switched off by `groups.enabled`."
        sql = """
            SELECT max(examples) FROM models
            WHERE server = %(server)s AND startsWith(model, %(models)s)
        """
        params = {"server": self._server, "models": f"groups/{outcome}/"}
        ((learnt,),) = self._store.query(sql, params).rows
        if not learnt:
            return f"No group task on this server has yet been settled with {_NEEDS[outcome]}."
        if learnt < (needed := self.settings.min_examples):
            return f"The model is warming up: it has learnt {learnt:,} of {needed:,} group tasks."
        return "Group tasks on this server pay no XP."

    def describe(self, group: list[Character], acquainted: int, shared: int) -> Inputs:
        """From the pairs who have met, and the sum of all pairs' recent tasks."""
        familiar = len(group) <= self.settings.max_familiar_size
        return Inputs(
            indices.level_diversity([who.level for who in group]),
            indices.class_diversity([who.class_ for who in group]),
            *(indices.familiarity(len(group), acquainted, shared) if familiar else (None, None)),
        )

    def predict(self, group: list[Character], described: Inputs) -> dict[str, Prediction]:
        """By outcome, for those whose models are ready."""
        features = to_features(len(group), *described)
        levels = [who.level for who in group if who.level is not None]
        level = fmean(levels) if levels else None
        known = (self._terms[term] for term in level_terms(level) if term in self._terms)
        members = [self._players.get(who.player) or Record() for who in group]
        challenge = None if self._task is None else self._task.challenge
        rate, win = best_inputs(features, level, next(known, None), members, self._task, challenge)
        predictions = {}
        for outcome, parameters, serving in self._models:
            share = outcome == "success"
            inputs = win if share else rate
            if estimate := estimate_from(parameters, serving == "model", share, inputs, len(group)):
                value, low, high = estimate
                predictions[outcome] = Prediction(value, parameters["mean"], low, high, serving)
        return predictions


def _records(store: Store, sql: str, params: dict[str, Any]) -> dict[str, Record]:
    return {row.pop("key"): Record(**row) for row in store.query(sql, params).dicts()}


def group_settings(store: Store, server: str) -> GroupSettings:
    sql = "SELECT JSONExtractRaw(settings, 'groups') FROM analysis_settings WHERE server = %(name)s"
    rows = store.query(sql, {"name": server}).rows
    return msgspec.json.decode(rows[0][0], type=GroupSettings) if rows else GroupSettings()
