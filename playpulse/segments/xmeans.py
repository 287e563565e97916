"""X-means (Pelleg and Moore, 2000): k-means that chooses k by the Bayesian criterion."""

import numpy as np
from sklearn.cluster import KMeans

from playpulse.segments.arrays import Array

_LEAST_VARIANCE = 0.01
"""Of each variable's own, so that one which is constant within clusters can't decide alone."""


def bic(points: Array, labels: Array) -> float:
    """Of a mixture of Gaussians that share one covariance. Greater is better.

    Pelleg and Moore's are spherical, but weighted and correlated variables make clusters long,
    and spheres would cut each into several.
    """
    count, dimensions = points.shape
    groups = [points[labels == label] for label in np.unique(labels)]
    residuals = np.vstack([group - group.mean(axis=0) for group in groups])
    floor = np.diag(_LEAST_VARIANCE * points.var(axis=0) + 1e-12)
    spread = np.linalg.slogdet(residuals.T @ residuals / count + floor).logabsdet
    shares = sum(len(group) * np.log(len(group) / count) for group in groups)
    return float(shares - count / 2 * spread - len(groups) * (dimensions + 1) / 2 * np.log(count))


def xmeans(points: Array, most: int = 8, smallest: int = 5) -> Array:
    """The centres of 2 to `most` clusters, or of one if none can be split off with `smallest`.

    Each round splits the cluster whose own criterion gains most, and runs k-means from there. It
    goes on where none gains, since halving four clusters in a square looks no better than one.
    """
    centres, labels = points.mean(axis=0, keepdims=True), np.zeros(len(points), int)
    best, best_score = centres, -np.inf
    while len(centres) < most:
        splits = {
            label: split
            for label in range(len(centres))
            if (split := _split(points[labels == label], smallest))
        }
        if not splits:
            break
        parent = max(splits, key=lambda label: splits[label][0])
        start = np.vstack([np.delete(centres, parent, axis=0), splits[parent][1]])
        model = KMeans(len(start), init=start, n_init=1).fit(points)
        centres, labels = model.cluster_centers_, model.labels_
        if np.bincount(labels).min() >= smallest and (score := bic(points, labels)) > best_score:
            best, best_score = centres, score
    return np.asarray(best)


def _split(points: Array, smallest: int) -> tuple[float, Array] | None:
    """What halving a cluster gains, and the halves' centres."""
    if len(points) < 2 * smallest or np.ptp(points, axis=0).max() < 1e-6:
        return None
    # Starting along the widest axis needs no chance, so the same points give the same clusters.
    centre = points.mean(axis=0)
    variances, axes = np.linalg.eigh((points - centre).T @ (points - centre) / len(points))
    step = axes[:, -1] * np.sqrt(variances[-1])
    model = KMeans(2, init=np.array([centre - step, centre + step]), n_init=1).fit(points)
    gain = bic(points, model.labels_) - bic(points, np.zeros(len(points)))
    return gain, model.cluster_centers_
