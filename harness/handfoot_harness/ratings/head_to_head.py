"""Compute one pairing's Elo difference, with its interval.

A sample is a list of counts of independent results, by score in equal steps from 0 to 1:
five counts for deals, three for single games.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from handfoot_harness.ratings.scale import ELO_PER_LOGIT, NORMAL, Z95, certainty, elo_of

EMPTY_CELL = 0.001
MIN_NORMAL_SAMPLE = 20
"""With fewer results than this, the normal approximation is too narrow."""


@dataclass(frozen=True)
class EloDifference:
    elo: float
    elo95: float
    los: float
    widened: bool


def cells(sample: Sequence[float]) -> list[tuple[float, float]]:
    """Return each score with its count. A count of zero is replaced by a tiny one."""
    steps = len(sample) - 1
    return [(step / steps, count or EMPTY_CELL) for step, count in enumerate(sample)]


def elo_difference(sample: Sequence[int]) -> EloDifference:
    """Return the Elo difference that a sample shows, with a wider interval if the sample is small."""
    size = sum(sample)
    if max(sample) == size:
        return _elo_of_equal_results(sample)
    mean, error = _mean_and_error(sample)
    low, high = mean - Z95 * error, mean + Z95 * error
    if size >= MIN_NORMAL_SAMPLE and low > 0 and high < 1:
        half_width = (elo_of(high) - elo_of(low)) / 2
        return EloDifference(elo_of(mean), half_width, NORMAL.cdf((mean - 0.5) / error), widened=False)

    # Half a result at each extreme keeps a small sample from looking steadier than it is.
    padded_mean, padded_error = _mean_and_error([sample[0] + 0.5, *sample[1:-1], sample[-1] + 0.5])
    half_width = Z95 * ELO_PER_LOGIT * padded_error / (padded_mean * (1 - padded_mean))
    return EloDifference(elo_of(mean), half_width, certainty(elo_of(mean), half_width), widened=True)


def _mean_and_error(sample: Sequence[float]) -> tuple[float, float]:
    counted = cells(sample)
    size = sum(count for _, count in counted)
    mean = sum(score * count for score, count in counted) / size
    variance = sum((score - mean) ** 2 * count for score, count in counted) / size
    return mean, math.sqrt(variance / size)


def _elo_of_equal_results(sample: Sequence[int]) -> EloDifference:
    """Return the Elo difference for a sample of equal results, which shows no variance.

    The interval allows for the largest share of other results that chance could have hidden.
    """
    size, steps = sum(sample), len(sample) - 1
    score = sample.index(size) / steps
    games = size * steps // 2
    # Firth's estimate, as in the table: half a win more for each side.
    elo = elo_of(score if 0 < score < 1 else (score * games + 0.5) / (games + 1))
    unseen = 1 - 0.025 ** (1 / size)
    limits = [score + unseen * (extreme - score) for extreme in (0, 1) if extreme != score]
    half_width = max(abs(elo_of(limit) - elo) for limit in limits)
    los = certainty(elo, half_width)
    # Equal bots would put every result on one side with a chance of at most 0.5 ** size.
    if elo:
        los = max(los, 1 - 0.5**size) if elo > 0 else min(los, 0.5**size)
    return EloDifference(elo, half_width, los, widened=True)
