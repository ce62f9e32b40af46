"""This module defines the Elo scale, and the quantiles that the 95% intervals use."""

import math
from functools import lru_cache
from statistics import NormalDist

ELO_PER_LOGIT = 400 / math.log(10)
NORMAL = NormalDist()
Z95 = NORMAL.inv_cdf(0.975)


def elo_of(score: float) -> float:
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


@lru_cache(maxsize=4096)
def t95(freedom: float) -> float:
    """Return how many standard errors a 95% interval spans on each side, by Student's t distribution."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def certainty(estimate: float, half_width: float) -> float:
    """Return the probability that a value with this estimate and 95% half-width is above zero."""
    return NORMAL.cdf(Z95 * estimate / half_width)
