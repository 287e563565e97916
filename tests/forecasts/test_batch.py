"""Each online forecast, made again from the `levels` table with all that was known at the time."""

import numpy as np
import pytest

from tests.forecasts.playing import crowd

P, K = 3, 6


def variables(row, metric):
    grouped = row["grouped_tasks"] / row["tasks"]
    return [row[metric], row["mentor_share"], row["apprentice_share"], grouped, *row["diversities"]]


def diversities(events, row):
    """A level is one session here, so a diversity is the log of a count of names."""
    own = [e for e in events if (e["player"], e["level"]) == (row["player"], row["level"])]
    names = [{e[field] for e in own if field in e} for field in ("partner", "partner_class")]
    return np.log2([len(distinct) or 1 for distinct in names])


def nearest(distances, outcomes, weighted):
    order = np.argsort(distances.round(12), kind="stable")[:K]
    near, total = distances[order], distances[order].sum()
    weights = (total - near) / ((K - 1) * total) if weighted and total else np.full(K, 1 / K)
    tied = len(distances) > K and np.isclose(np.sort(distances)[K], near[-1])
    return "tied" if tied else weights @ outcomes[order]


def batch(done, player, level, metric, w, pool):
    """`done` holds the levels that were complete by then, the newest first."""
    rows = {(row["player"], row["level"]): row for row in done}

    def past(who):
        return np.array([variables(rows[who, level - age], metric) for age in range(1, P + 1)])

    def mean(at):
        values = [row[metric] for row in done if row["level"] == at]
        return np.mean(values) if len(values) >= 5 else np.nan

    own = past(player)
    x, m = own[:, 0], np.array([mean(level - age) for age in range(1, P + 1)])
    said = {"marcel1": mean(level) + w @ (x - m), "marcel2": w @ x}
    if metric == "efficiency":
        said["adjusted_marcel2"] = w @ (x * mean(level) / m)
    others = [row for row in done if row["level"] == level]
    theirs = np.array([past(row["player"]) for row in others])
    y = np.array([row[metric] for row in others])
    if len(others) >= 20:
        design = np.column_stack([np.ones(len(y)), np.log(theirs[:, :, 0])])
        fit = np.linalg.lstsq(design, np.log(y))[0]
        said["linregress"] = np.exp(fit @ [1, *np.log(x)])
    if len(others) >= K:
        theirs, y = theirs[:pool], y[:pool]
        gaps = (theirs[:, :, 0] - x) ** 2
        said["neighbor"] = nearest(np.sqrt(gaps.sum(axis=1)), y, False)
        said["neighbor_weight1"] = nearest(np.sqrt(gaps @ w), y, True)
        wide = np.zeros(len(y))
        for age, variable in zip(*np.nonzero(np.ptp(theirs, axis=0)), strict=True):
            column = theirs[:, age, variable]
            z = (column - own[age, variable]) / column.std()
            wide += w[age] * abs(np.corrcoef(column, y)[0, 1]) * z**2
        said["neighbor_weight2"] = nearest(np.sqrt(wide), y, True)
    return {method: value for method, value in said.items() if value == value}


@pytest.mark.parametrize(
    ("weights", "per_class", "pool"), [("decaying", False, 200), ("even", True, 12)]
)
@pytest.mark.slow
def test_every_method_agrees_with_a_batch_implementation(weights, per_class, pool):
    table = crowd(
        f"forecasts.weights={weights}", f"forecasts.per_class={per_class}", f"forecasts.pool={pool}"
    )
    w = np.array([0.5, 0.25, 0.25] if weights == "decaying" else [1 / 3] * 3)
    levels = table.run.rows("levels", complete=True)
    levels.sort(key=lambda row: -row["version"])
    for row in levels:
        row["diversities"] = diversities(table.events, row)
    compared = set()
    for last in (row for row in levels if row["level"] >= P):
        player, level = last["player"], last["level"] + 1
        done = [row for row in levels if row["version"] <= last["version"]]
        done = [row for row in done if not per_class or row["class"] == last["class"]]
        for metric in ("efficiency", "success"):
            online = table.said(player, level, metric)
            expected = batch(done, player, level, metric, w, pool)
            assert {name for name in online if online[name] is not None} == {*expected, "best"}
            for method, value in expected.items():
                if value != "tied":
                    assert online[method] == pytest.approx(value, rel=1e-6), (method, last)
                    compared.add((metric, method))
    assert len(compared) == 13
