"""This module defines the Elo scale, and the quantiles that the 95% intervals use."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist, fmean, stdev

ELO_PER_LOGIT = 400 / math.log(10)
NORMAL = NormalDist()
Z95 = NORMAL.inv_cdf(0.975)


def elo_of(score: float) -> float:
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def mean_with_interval(values: Sequence[float]) -> tuple[float, float | None]:
    """Return the mean, and the half-width of its 95% interval. That is None if the values are all equal."""
    if len(set(values)) == 1:  # an interval of zero width would be false
        return values[0], None
    return fmean(values), t95(len(values) - 1) * stdev(values) / math.sqrt(len(values))


@lru_cache(maxsize=4096)
def t95(freedom: float) -> float:
    """Return how many standard errors a 95% interval spans on each side, by Student's t distribution.

    It uses Newton's method. SciPy has this quantile, but takes longer to import than a short match to play.
    """
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(freedom * math.pi)
    t, step = Z95, math.inf
    while step > 1e-10:  # the steps are all upward, because the distribution function is concave here
        density = scale * math.exp(-(freedom + 1) / 2 * math.log1p(t * t / freedom))
        # The probability between 0 and t is t × density × 2F1((freedom + 1) / 2, 1; 3 / 2; x).
        x, series, term, index = t * t / (freedom + t * t), 0.0, 1.0, 0
        while term > 1e-17:
            series += term
            term *= x * ((freedom + 1) / 2 + index) / (1.5 + index)
            index += 1
        step = 0.475 / density - t * series
        t += step
    return t


def certainty(estimate: float, half_width: float) -> float:
    """Return the probability that a value with this estimate and 95% half-width is above zero."""
    return NORMAL.cdf(Z95 * estimate / half_width)
