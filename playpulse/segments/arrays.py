"""Arithmetic on a matrix that is too large to copy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_BLOCK_CELLS = 1 << 17


def blocks(rows: Array) -> Iterator[Array]:
    """The rows in double precision, as many at a time as stay in the processor's cache."""
    step = max(_BLOCK_CELLS // rows.shape[1], 1)
    for start in range(0, len(rows), step):
        yield rows[start : start + step].astype(np.float64)


def products(rows: Array, other: Array) -> Array:
    """`rows @ other`, in double precision."""
    return np.concatenate([block @ other for block in blocks(rows)])


def squared_lengths(rows: Array) -> Array:
    return np.concatenate([np.einsum("ij,ij->i", block, block) for block in blocks(rows)])


def squared_distances(rows: Array, centres: Array, lengths: Array | None = None) -> Array:
    """From each row to each centre. `lengths` are the rows' squared lengths, if at hand."""
    lengths = squared_lengths(rows) if lengths is None else lengths
    centres = centres.astype(np.float64)
    distances = lengths[:, None] - 2 * products(rows, centres.T) + squared_lengths(centres)
    clipped: Array = np.maximum(distances, 0)
    return clipped
