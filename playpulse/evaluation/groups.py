"""The group regressions beside the running mean."""

from math import sqrt
from typing import Any

from online_models.group_inputs import METHODS
from playpulse.evaluation import Section
from playpulse.reports.game import count_shards
from schemas.shard import NO_GROUPS
from sinks.store import Store

OUTCOMES = ("efficiency", "success")
BASELINE = "mean"
TITLE = "Group efficiency and success"


def report(store: Store) -> list[Section]:
    if count_shards(store) > 1:
        return [Section("groups", TITLE, [], NO_GROUPS)]
    rows = [row for outcome in OUTCOMES for row in _scores(store, outcome)]
    note = (
        "`mean` is the running mean of earlier tasks. `r2` is the share of its squared error that "
        "a regression removes: 0 is no better."
        if rows
        else "No group task has both a prediction and an outcome yet. Events need `group` or "
        "`group_size`, and the regressions first learn from groups.min_examples tasks."
    )
    return [Section("groups", TITLE, rows, note)]


def _scores(store: Store, outcome: str) -> list[dict[str, Any]]:
    methods = (BASELINE, *METHODS)
    errors = [f"{outcome}_{method} - {outcome}" for method in methods]
    ((tasks, squared, absolute),) = store.query(
        f"""
        SELECT
            count(),
            [{", ".join(f"avg(pow({error}, 2))" for error in errors)}],
            [{", ".join(f"avg(abs({error}))" for error in errors)}]
        FROM group_tasks
        WHERE {outcome} IS NOT NULL AND {outcome}_{BASELINE} IS NOT NULL
        """
    ).rows
    if not tasks:
        return []
    return [
        {
            "outcome": outcome,
            "method": method,
            "tasks": tasks,
            "rmse": sqrt(mse),
            "mae": mae,
            "r2": 1 - mse / squared[0] if squared[0] else None,
        }
        for method, mse, mae in zip(methods, squared, absolute, strict=True)
    ]
