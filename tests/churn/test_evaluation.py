import numpy as np
import pytest
from sklearn import metrics

from playpulse.evaluation.churn import report
from schemas.tables.churn import ChurnOutcome, ChurnScore
from tests.driving import at

COUNT = 3_000


def test_an_empty_store_says_what_is_missing(store):
    (section,) = report(store)
    assert section.rows == []
    assert "horizon_days" in section.note


def stored(store, risk, churned, absent, level):
    scores = [
        ChurnScore(
            server="main",
            player=f"p{n}",
            at=at(10 * n),
            trigger="absence" if absent[n] else "session_end",
            risk=float(risk[n]),
            reasons=(),
            horizon_days=7,
            absent_days=float(absent[n]),
            days_played=n % 14,
            sessions=n,
            level=level[n],
            newcomer=n % 3 == 0,
            active_elsewhere=(),
            version=1,
        )
        for n in range(len(risk))
    ]
    known = zip(scores, churned, strict=False)
    outcomes = [ChurnOutcome("main", s.player, s.at, bool(left), 2) for s, left in known]
    store.insert({ChurnScore: scores, ChurnOutcome: outcomes})
    return {section.name: section.rows for section in report(store)}


def test_the_measures_are_those_of_scikit_learn(store):
    chance = np.random.default_rng(1)
    absent, level = chance.integers(0, 3, COUNT), chance.integers(1, 70, COUNT)
    risk = chance.uniform(0, 0.3, COUNT) + 0.1 * absent + 0.5 * (level <= 15)
    churned = chance.random(COUNT) < risk
    sections = stored(store, risk, churned, absent, level.tolist())

    rows = {(row["players"], row["method"]): row for row in sections["churn"]}
    new = np.arange(COUNT) % 3 == 0
    for players, part in {"all": risk >= 0, "new": new, "veteran": ~new}.items():
        y, p, flagged = churned[part], risk[part], risk[part] >= 0.5
        expected = {
            "scores": len(y),
            "auc": metrics.roc_auc_score(y, p),
            "pr_auc": metrics.average_precision_score(y, p),
            "brier": metrics.brier_score_loss(y, p),
            "flagged": flagged.sum(),
            "leavers_found": metrics.recall_score(y, flagged),
            "stayers_spared": metrics.recall_score(~y, ~flagged),
        }
        row = rows[players, "model"]
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=0.002)
        top = y[np.argsort(-p)[: len(y) // 10]]
        assert row["top_decile_lift"] == pytest.approx(top.mean() / y.mean(), abs=0.03)
        baseline = rows[players, "days_since_seen"]["auc"]
        assert baseline == pytest.approx(metrics.roc_auc_score(y, absent[part]), abs=1e-4)

    lowest = sections["churn_calibration"][0]
    assert lowest["churned"] == pytest.approx(churned[risk < 0.1].mean(), abs=0.005)
    by_level = {row["level"]: row["scores"] for row in sections["churn_by_level"]}
    assert by_level["5-9"] == ((level >= 5) & (level < 10)).sum()
    assert sum(row["scores"] for row in sections["churn_by_week"]) == COUNT
    assert "level <= 15" in sections["churn_tree"][0]["who"]


def test_scores_without_an_outcome_are_left_out_and_one_class_is_no_error(store):
    sections = stored(store, [0.2] * 5, [False] * 3, [0] * 5, [None] * 5)
    assert (sections["churn"][0]["scores"], sections["churn"][0]["auc"]) == (3, None)
    assert sections["churn_tree"] == []
    assert "churn_by_level" not in sections


def test_one_absurd_level_gets_a_band_of_its_own(store):
    levels = [*range(1, 60), 10**9, None]
    count = len(levels)
    sections = stored(store, [0.2] * count, [False] * count, [0] * count, levels)
    assert [(row["level"], row["scores"]) for row in sections["churn_by_level"]] == [
        ("0-4", 4),
        *((f"{low}-{low + 4}", 5) for low in range(5, 60, 5)),
        ("100+", 1),
    ]


def test_a_leaf_of_one_value_reads_as_an_equation(store):
    churned = [n % 14 == 4 for n in range(280)]
    tree = stored(store, [0.2] * 280, churned, [0] * 280, [None] * 280)["churn_tree"]
    assert tree[0] == {"who": "days played of the last 14 = 4", "scores": 20, "churned": 1}
