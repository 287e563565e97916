"""SIVM against k-means at the size of Drachen et al.'s data, on one thread, in CPU seconds.

python -m benchmarks.sivm
"""

import resource
import sys
import time

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from playpulse.segments.sivm import convex_mixes, find_vertices

PLAYERS, DAYS, K = 70_014, 2_555, 8
MOST_GB = 3
LEVEL_CAPS = {0: 60, 750: 70, 1_400: 80, 2_150: 85}
"""By the day on which an expansion brings them."""


def levelling_curves() -> np.ndarray:
    """Players who arrive at any time, level at their own pace, and sooner or later stop."""
    rng, days = np.random.default_rng(1), np.arange(DAYS)
    caps = np.array(list(LEVEL_CAPS.values()))[np.searchsorted(list(LEVEL_CAPS), days, "right") - 1]
    curves = np.empty((PLAYERS, DAYS), np.float32)
    for curve in curves:
        played = np.clip(days - rng.integers(DAYS), 0, rng.exponential(600))
        np.minimum(np.floor(1 + rng.lognormal(1, 0.6) * np.sqrt(played)), caps, out=curve)
    return curves


def main() -> None:
    curves = levelling_curves()
    with threadpool_limits(1):
        began = time.process_time()
        vertices = find_vertices(curves, K)
        found = time.process_time() - began
        convex_mixes(curves, curves[vertices])
        sivm = time.process_time() - began
        unit = 1 if sys.platform == "darwin" else 1_024
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9

        began = time.process_time()
        model = KMeans(K, n_init=1, random_state=0).fit(curves)
        kmeans = time.process_time() - began

    print(f"Simulated: {PLAYERS:,} players by {DAYS:,} days, k = {K}")
    print(f"SIVM     {sivm:.1f} s with every player's mix ({found:.1f} s for the archetypes alone)")
    print(f"         {peak:.2f} GB at the peak, of which the matrix is {curves.nbytes / 1e9:.2f}")
    print(
        f"k-means  {kmeans:.1f} s in {model.n_iter_} rounds; SIVM takes {sivm / kmeans:.2f} of it"
    )
    if sivm > kmeans or peak >= MOST_GB:
        sys.exit(f"SIVM must be no slower than k-means, and under {MOST_GB} GB")


if __name__ == "__main__":
    main()
