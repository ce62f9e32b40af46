"""The Elo scale, and the quantiles behind every 95% interval."""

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
    """How many standard errors a 95% interval spans each way, by Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))


def certainty(estimate: float, half_width: float) -> float:
    """How sure it is that a figure with this 95% interval is above zero."""
    return NORMAL.cdf(Z95 * estimate / half_width)
