"""A small tree of who leaves, for people to read. It describes; the engine never uses it."""

from collections.abc import Iterator
from math import floor, inf
from typing import Any

import numpy as np

from playpulse.evaluation import Section
from sinks.store import Store

DEPTH = 3
SMALLEST_LEAF = 0.02
FACTS = ("days played of the last 14", "sessions so far", "level", "new")

# Sessions are rounded down to two digits, which keeps the result small.
_CASES = """
SELECT days_played,
    intDiv(sessions, intExp10(greatest(length(toString(sessions)) - 2, 0)) AS unit) * unit AS about,
    ifNull(level, 0) AS at_level, toUInt8(newcomer) AS is_new, toUInt8(churned) AS left_, count()
FROM churn_results
WHERE trigger = 'session_end'
GROUP BY ALL
ORDER BY ALL
"""

Bounds = dict[int, tuple[float, float]]


def who_leaves(store: Store) -> Section:
    from sklearn.tree import DecisionTreeClassifier

    title = "Churn: who leaves after a session"
    cases = np.array(store.query(_CASES).rows, float).reshape(-1, len(FACTS) + 2)
    facts, churned, counts = cases[:, :-2], cases[:, -2], cases[:, -1]
    if len(set(churned)) < 2:
        return Section("churn_tree", title, [], "It needs both leavers and stayers.")
    tree = DecisionTreeClassifier(
        max_depth=DEPTH, min_weight_fraction_leaf=SMALLEST_LEAF, random_state=0
    ).fit(facts, churned, sample_weight=counts)
    rows = sorted(_leaves(tree.tree_, 0, {}), key=lambda row: -row["churned"])
    return Section("churn_tree", title, rows, "These are associations, not causes.")


def _leaves(tree: Any, node: int, bounds: Bounds) -> Iterator[dict[str, Any]]:
    if tree.children_left[node] < 0:
        conditions = (_condition(FACTS[fact], *bounds[fact]) for fact in sorted(bounds))
        yield {
            "who": ", ".join(conditions) or "everyone",
            "scores": round(tree.weighted_n_node_samples[node]),
            "churned": round(float(tree.value[node, 0, 1]), 4),
        }
        return
    fact, cut = int(tree.feature[node]), floor(tree.threshold[node])
    low, high = bounds.get(fact, (-inf, inf))
    yield from _leaves(tree, tree.children_left[node], bounds | {fact: (low, cut)})
    yield from _leaves(tree, tree.children_right[node], bounds | {fact: (cut + 1, high)})


def _condition(fact: str, low: float, high: float) -> str:
    if fact == "new":
        return "new" if low == 1 else "veteran"
    if low == -inf:
        return f"{fact} <= {high}"
    if high == inf:
        return f"{fact} >= {low}"
    return f"{fact} = {low}" if low == high else f"{fact} = {low} to {high}"
