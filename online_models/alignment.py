"""Needleman-Wunsch and Smith-Waterman scores of one string against many, compiled.

Importing this loads numba, which takes a second: import it where it is first needed.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from schemas.settings.sabaf import MAX_LETTERS, STEPS_PER_POINT

LANES = 64
"""Strings aligned side by side. As a constant it lets the compiler prove that SIMD is safe."""
ALPHABET = 128

Floats = NDArray[np.float64]
Steps = NDArray[np.int16]
Letters = NDArray[np.uint8]


class Aligner:
    """Aligns ASCII strings of up to MAX_LETTERS, with scores as `SabafSettings` bounds them.

    >>> aligner = Aligner(match=1, mismatch=-1, gap=-1, pairs={"TG": -0.5})
    >>> aligner.scores(b"SSUGGQ", [b"SSGTQ", b"GQ"]).tolist()
    [[2.5, -2.0], [2.5, 2.0]]
    """

    def __init__(
        self, match: float, mismatch: float, gap: float, pairs: Mapping[str, float]
    ) -> None:
        matrix = np.full((ALPHABET, ALPHABET), float(mismatch))
        np.fill_diagonal(matrix, match)
        for pair, score in pairs.items():
            first, second = pair.encode()
            matrix[first, second] = matrix[second, first] = score
        self._matrix = np.rint(matrix * STEPS_PER_POINT).astype(np.int16)
        self._gap = round(gap * STEPS_PER_POINT)

    def scores(self, string: bytes, others: Sequence[bytes]) -> Floats:
        """Two rows, the global and the local scores, with a column for each of the others."""
        joined = np.frombuffer(b"\0".join((*others, string, b"")), np.uint8)
        scores: Floats = _align(joined, len(others), self._matrix, self._gap)
        return scores

    def profiles(self, string: bytes, first: list[bytes], second: list[bytes]) -> list[list[float]]:
        """Against each of two samples, the mean, median and deviation of both kinds of score."""
        profiles: list[list[float]] = _summarise(
            self.scores(string, first + second), len(first)
        ).tolist()
        return profiles


@njit(cache=True)
def _align(joined: Letters, count: int, matrix: Steps, gap: int) -> Floats:
    """`joined` holds `count` strings and then the one to align with them, each ending in a 0."""
    ends = np.flatnonzero(joined == 0)
    starts = np.concatenate((np.zeros(1, np.intp), ends[:-1] + 1))
    lengths = ends - starts
    if len(ends) != count + 1 or lengths.max() > MAX_LETTERS or joined.max() >= ALPHABET:
        raise ValueError("a string is too long, or is not ASCII text")
    string = joined[starts[count] : ends[count]]
    scores = np.empty((2, count))
    for first in range(0, count, LANES):
        last = min(first + LANES, count)
        # Letter j of lane k is at j * LANES + k. Padding is a mismatch, so it raises no score.
        woven = np.zeros(lengths[first:last].max() * LANES, np.uint8)
        for other in range(first, last):
            for j in range(lengths[other]):
                woven[j * LANES + other - first] = joined[starts[other] + j]
        last_row, best = _fill(string, woven, matrix, gap)
        for other in range(first, last):
            scores[0, other] = last_row[lengths[other] * LANES + other - first] / STEPS_PER_POINT
            scores[1, other] = best[other - first] / STEPS_PER_POINT
    return scores


@njit(cache=True)
def _fill(string: Letters, woven: Letters, matrix: Steps, gap: int) -> tuple[Steps, Steps]:
    """Both tables, a row at a time: the last global row, and each lane's best local cell."""
    cells = len(woven)
    gains, slots = _gains(string, woven, matrix)
    above, row = np.empty(cells + LANES, np.int16), np.empty(cells + LANES, np.int16)
    local_above, local_row = np.zeros_like(above), np.zeros_like(row)
    best = np.zeros_like(row)
    for cell in range(cells + LANES):
        above[cell] = cell // LANES * gap
    for i in range(len(string)):
        row[:LANES] = (i + 1) * gap
        _fill_rows(above, row, local_above, local_row, best, gains[slots[string[i]]], gap)
        above, row, local_above, local_row = row, above, local_row, local_above
    for cell in range(cells):
        best[cell + LANES] = max(best[cell + LANES], best[cell])
    return above, best[cells:]


@njit(cache=True)
def _fill_rows(
    above: Steps, row: Steps, local_above: Steps, local: Steps, best: Steps, gain: Steps, gap: int
) -> None:
    """The next row of both tables. Written out in `_fill`'s loop, it is not vectorised."""
    # The casts keep the arithmetic in 16 bits, and so 16 cells to an instruction.
    for cell in range(len(gain)):
        skipped = np.int16(max(above[cell + LANES], row[cell]) + gap)
        row[cell + LANES] = max(np.int16(above[cell] + gain[cell]), skipped)
        skipped = np.int16(max(local_above[cell + LANES], local[cell]) + gap)
        score = max(max(np.int16(local_above[cell] + gain[cell]), np.int16(0)), skipped)
        local[cell + LANES] = score
        best[cell] = max(best[cell], score)


@njit(cache=True)
def _gains(string: Letters, woven: Letters, matrix: Steps) -> tuple[Steps, Steps]:
    """A row of scores against `woven` for each distinct letter, and each letter's row number."""
    slots = np.full(ALPHABET, -1, np.int16)
    distinct = 0
    for letter in string:
        if slots[letter] < 0:
            slots[letter] = distinct
            distinct += 1
    gains = np.empty((distinct, len(woven)), np.int16)
    for letter in range(ALPHABET):
        if slots[letter] >= 0:
            gain, against = gains[slots[letter]], matrix[letter]
            for cell in range(len(woven)):
                gain[cell] = against[woven[cell]]
    return gains, slots


@njit(cache=True)
def _summarise(scores: Floats, split: int) -> Floats:
    summary = np.empty((2, 6))
    for sample in range(2):
        for kind in range(2):
            part = scores[kind, split:] if sample else scores[kind, :split]
            summary[sample, 3 * kind] = part.mean()
            summary[sample, 3 * kind + 1] = np.median(part)
            summary[sample, 3 * kind + 2] = part.std()
    return summary
