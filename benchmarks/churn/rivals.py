"""Batch models of churn, refitted weekly on the labels that had matured by then."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.churn.truth import IDLE, Due
from schemas.time import DAY, HOUR

WINDOWS = (1, 3, 7, 14, 28)
HALF_LIVES = (1, 3, 7, 21)
RECENT = 14 * DAY
"""Each rival is also fitted on only this much of the newest matured labels, to follow drift."""
RIVALS = {
    "logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=500)),
    "boosting": lambda: HistGradientBoostingClassifier(
        learning_rate=0.05, max_depth=4, min_samples_leaf=200, early_stopping=False, random_state=0
    ),
}


def features(logins: dict[str, np.ndarray], due: Due) -> np.ndarray:
    """Recency; sessions, hours and days of play, in windows and decayed; gaps between visits."""
    firsts = np.flatnonzero(np.r_[True, due.player[1:] != due.player[:-1]])
    blocks = []
    for player, at in zip(due.player[firsts], np.split(due.at, firsts[1:]), strict=True):
        starts, ends = logins[player].T
        gaps = np.maximum(starts - np.r_[starts[0], ends[:-1]], 0)
        opens = (gaps > IDLE) | (np.arange(len(ends)) == 0)
        hours = (ends - np.maximum(starts, np.r_[0, ends[:-1]])) / HOUR
        new_day = np.diff(ends // DAY, prepend=0) > 0
        amounts = np.column_stack([opens, hours, new_day])

        ago = (at[:, None] - ends) / DAY
        known = ago > 0
        newest = known.sum(axis=1) - 1
        absent = (at - ends[newest]) / DAY
        columns = [absent[:, None], (at - starts[0])[:, None] / DAY, known @ amounts]
        columns += [(known & (ago <= days)) @ amounts for days in WINDOWS]
        before_leaving = np.where(known, ago - absent[:, None], np.inf)
        columns += [0.5 ** (before_leaving / days) @ amounts for days in HALF_LIVES]
        usual_gap = (np.cumsum(gaps * opens) / np.cumsum(opens))[newest] / DAY
        longest_gap = np.maximum.accumulate(gaps)[newest] / DAY
        columns += [np.c_[usual_gap, longest_gap, gaps[newest] / DAY, absent / (usual_gap + 0.1)]]
        blocks.append(np.c_[np.log1p(np.hstack(columns)), absent])
    return np.vstack(blocks)


def predict(
    logins: dict[str, np.ndarray], due: Due, horizon_days: int, start: int, end: int
) -> dict[str, np.ndarray]:
    """Each rival's score of every row from `start` to `end`; NaN for the others."""
    x = features(logins, due)
    scores = {
        name: np.full(len(x), np.nan) for rival in RIVALS for name in (rival, f"{rival}_recent")
    }
    for week in range(start, end + 1, 7 * DAY):
        matured = due.at + horizon_days * DAY <= week
        asked = (due.at >= week) & (due.at < week + 7 * DAY)
        recent = matured & (due.at + horizon_days * DAY > week - RECENT)
        for rival, build in RIVALS.items():
            for name, taught in ((rival, matured), (f"{rival}_recent", recent)):
                model = build().fit(x[taught], due.churned[taught])
                scores[name][asked] = model.predict_proba(x[asked])[:, 1]
    return {"recency": (due.at - due.last_seen) / DAY} | scores
