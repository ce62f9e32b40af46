"""Simulated deals for the ratings benchmarks: two games whose results are tied by the cards."""

import math

from scipy.stats import multivariate_normal, norm

DIFFERENT_STYLES = -0.22
"""The correlation of luck between a deal's games at which pairing removes a seventh of the variance."""

NEAR_COPIES = -0.8
"""The same for bots that mostly play alike: four deals in five are split."""

DRAW_CHANCE = 0.002


def deal_chances(elo: float, correlation: float) -> list[float]:
    """The chances that a bot `elo` stronger takes 0, ½, 1, 1½ and 2 points from a deal."""
    score = 1 / (1 + 10 ** (-elo / 400))
    win = (score - DRAW_CHANCE / 2) / (1 - DRAW_CHANCE)
    limit = norm.ppf(win)
    both = multivariate_normal.cdf([limit, limit], cov=[[1, correlation], [correlation, 1]])
    no_draw, one_draw = 1 - 2 * DRAW_CHANCE, 2 * DRAW_CHANCE
    chances = [
        no_draw * max(0, 1 - 2 * win + both),
        one_draw * (1 - win),
        no_draw * 2 * (win - both),
        one_draw * win,
        no_draw * both,
    ]
    return [chance / math.fsum(chances) for chance in chances]
