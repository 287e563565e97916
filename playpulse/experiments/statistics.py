"""Intervals and checks for two arms, all at 95%."""

from math import ceil, hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

import msgspec
from scipy.special import bdtr, stdtrit

Z = NormalDist().inv_cdf(0.975)
Z_POWER = NormalDist().inv_cdf(0.8)


class Difference(msgspec.Struct, frozen=True):
    """Treated less held out."""

    estimate: float
    low: float
    high: float


class Sample(NamedTuple):
    size: int
    mean: float
    variance: float


def rate_difference(hits: int, size: int, control_hits: int, control_size: int) -> Difference:
    """Newcombe's interval, made of each arm's Wilson interval."""
    rate, control = hits / size, control_hits / control_size
    low, high = _wilson(rate, size)
    control_low, control_high = _wilson(control, control_size)
    estimate = rate - control
    below = hypot(rate - low, control_high - control)
    return Difference(
        estimate, estimate - below, estimate + hypot(high - rate, control - control_low)
    )


def mean_difference(treated: Sample, control: Sample) -> Difference:
    """The wider of Welch's and Student's variance, with the smaller arm's degrees of freedom.

    Few players pay, so a small holdout often has no big spender, and its own variance is too low.
    """
    arms = (treated, control)
    separate = sum(arm.variance / arm.size for arm in arms)
    pooled = sum((arm.size - 1) * arm.variance for arm in arms) / (treated.size + control.size - 2)
    error = sqrt(max(separate, pooled / treated.size + pooled / control.size))
    reach = error * float(stdtrit(min(treated.size, control.size) - 1, 0.975))
    estimate = treated.mean - control.mean
    return Difference(estimate, estimate - reach, estimate + reach)


def ratio_p_value(held_out: int, enrolled: int, holdout: float) -> float:
    """How often a fair draw is this far off: twice the binomial's smaller tail."""
    tails = bdtr(held_out, enrolled, holdout), bdtr(enrolled - held_out, enrolled, 1 - holdout)
    return min(2 * float(min(tails)), 1.0)


def people_needed(control_rate: float, lift: float, holdout: float) -> int:
    """In both arms together, to find a rise of `lift` in the rate four times in five.

    >>> people_needed(0.5, 0.1, holdout=0.5)
    770
    """
    control = min(control_rate, 1 - lift)
    treated = control + lift
    variance = control * (1 - control) / holdout + treated * (1 - treated) / (1 - holdout)
    return ceil((Z + Z_POWER) ** 2 * variance / lift**2)


def _wilson(rate: float, size: int) -> tuple[float, float]:
    shrink = 1 + Z * Z / size
    centre = (rate + Z * Z / (2 * size)) / shrink
    reach = Z * sqrt(rate * (1 - rate) / size + (Z / (2 * size)) ** 2) / shrink
    return centre - reach, centre + reach
