"""Measures of churn scores, apart from those of `playpulse evaluate`."""

import numpy as np

RESAMPLES = 200


def calibration_error(churned: np.ndarray, risk: np.ndarray) -> float:
    """Over ten bins of equal width."""
    tenth = np.minimum((risk * 10).astype(int), 9)
    return np.abs(np.bincount(tenth, churned - risk)).sum() / len(risk)


def resampled_aucs(players: np.ndarray, churned: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The AUC of each resample of players. The resamples are the same for any scores."""
    names, player = np.unique(players, return_inverse=True)
    rank = np.unique(scores, return_inverse=True)[1]
    aucs = []
    for drawn in np.random.default_rng(0).integers(len(names), size=(RESAMPLES, len(names))):
        weight = np.bincount(drawn, minlength=len(names))[player]
        left, stayed = np.bincount(rank, weight * churned), np.bincount(rank, weight * ~churned)
        aucs.append(left @ (stayed.cumsum() - stayed / 2) / left.sum() / stayed.sum())
    return np.array(aucs)


def interval(values: np.ndarray) -> str:
    return "[{:.4f}, {:.4f}]".format(*np.percentile(values, [2.5, 97.5]))
