"""Simplex volume maximisation: the rows that span the rest, and each row as a mix of them."""

import numpy as np
from scipy.optimize import nnls

from playpulse.segments.arrays import Array, products, squared_distances, squared_lengths

_FLAT = 1e-10
"""A squared height below this share of the greatest squared length is rounding error."""


def find_vertices(rows: Array, k: int, seed: int = 0) -> list[int]:
    """Up to k rows, each of which most enlarges the simplex of those before it.

    There are fewer if all rows lie in the affine hull of fewer. Each costs one pass over the rows.

    >>> sorted(find_vertices(np.array([[1, 1], [0, 0], [9, 0], [2, 3], [0, 8]]), k=4))
    [1, 2, 4]
    """
    lengths = squared_lengths(rows)
    vertex = int(np.random.default_rng(seed).integers(len(rows)))
    for _ in range(2):
        vertex = int(squared_distances(rows, rows[[vertex]], lengths).argmax())

    # A simplex grows by its new vertex's height above the hull of the others. Each vertex adds an
    # axis to that hull, and takes every row's part along the axis out of its height.
    vertices, origin = [vertex], rows[vertex].astype(np.float64)
    heights = squared_distances(rows, rows[[vertex]], lengths)[:, 0]
    while len(vertices) < k and heights.max() > _FLAT * lengths.max():
        vertices.append(int(heights.argmax()))
        if len(vertices) < k:
            axis = np.linalg.qr((rows[vertices[1:]] - origin).T).Q[:, -1]
            heights -= (products(rows, axis) - origin @ axis) ** 2
    return vertices


def convex_mixes(rows: Array, vertices: Array) -> Array:
    """For each row the weights, none negative and summing to 1, of the simplex's nearest point.

    >>> convex_mixes(np.array([[1, 0], [-3, 9]]), np.array([[0, 0], [4, 0], [0, 4]])).round(2)
    array([[0.75, 0.25, 0.  ],
           [0.  , 0.  , 1.  ]])
    """
    axes, corners = np.linalg.qr(vertices.T.astype(np.float64))
    unit = np.ptp(corners, axis=1).max() or 1.0
    corners /= unit
    # With D the vertices less the row, |Du|² + (Σu - 1)² is least where u / Σu is the answer.
    system = np.ones((len(corners) + 1, len(vertices)))
    target = np.eye(len(system))[-1]
    mixes = np.empty((len(rows), len(vertices)))
    for mix, point in zip(mixes, products(rows, axes / unit), strict=True):
        np.subtract(corners, point[:, None], out=system[:-1])
        mix[:] = nnls(system, target, maxiter=100 * len(vertices))[0]
    mixes /= mixes.sum(axis=1, keepdims=True)
    return mixes
