"""This module places the marks of the report's charts. Lengths are percentages, to fit any screen."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from handfoot_harness.ratings import Comparison, Standing

_MAX_STEPS = 5
_MAX_BARS = 40


@dataclass(frozen=True)
class Axis:
    """An axis maps values to positions from 0 to 100, and has ticks at round values."""

    low: float
    high: float
    ticks: tuple[float, ...]
    logarithmic: bool = False

    @classmethod
    def linear(cls, values: Iterable[float]) -> Self:
        values = list(values)
        low, high = min(values, default=0), max(values, default=0)
        room = max((high - low) * 0.06, 1)
        low, high = low - room, high + room
        step = _round_step((high - low) / _MAX_STEPS)
        ticks = range(math.ceil(low / step), math.floor(high / step) + 1)
        return cls(low, high, tuple(tick * step for tick in ticks))

    @classmethod
    def decades(cls, values: Iterable[float]) -> Self:
        powers = [math.log10(value) for value in values if value > 0] or [-3]
        low, high = math.floor(min(powers)), math.floor(max(powers)) + 1
        ticks = range(low, high + 1, math.ceil((high - low) / _MAX_STEPS))
        room = (high - low) * 0.1
        return cls(low - room, high + room, tuple(10.0**power for power in ticks), logarithmic=True)

    def place(self, value: float) -> float:
        if self.logarithmic:
            value = math.log10(value) if value > 0 else self.low
        return round(100 * min(1, max(0, (value - self.low) / (self.high - self.low))), 2)


def elo_axis(standings: Iterable[Standing]) -> Axis:
    """Return an axis with room for every rating's interval."""
    rated = [(one.elo, one.elo95 or 0) for one in standings if one.elo is not None]
    return Axis.linear(elo + side * elo95 for elo, elo95 in rated for side in (-1, 1))


def comparison_axis(comparisons: Iterable[Comparison]) -> Axis:
    """Return an axis with room for zero and for every comparison's interval, luck-adjusted if it has one."""
    margins = [margin for one in comparisons if (margin := one.adjusted_margin or one.margin)]
    return Axis.linear([0, *(one.mean + side * (one.half_width or 0) for one in margins for side in (-1, 1))])


def _round_step(least: float) -> int:
    """Return the first of 1, 2, 5, 10, 20… that is at least `least`."""
    steps: Iterator[int] = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    return next(step for step in steps if step >= least)


class Bar(NamedTuple):
    low: int
    high: int
    games: int
    height: float


def histogram(counts: Mapping[int, int], axis: Axis) -> list[Bar]:
    """Return the bars for games by margin. Each holds only wins or only losses, and draws are left out."""
    width = _round_step((axis.high - axis.low) / _MAX_BARS)
    bins: Counter[int] = Counter()
    for value, count in counts.items():
        if value:
            bins[(value - (value > 0)) // width] += count
    tallest = max(bins.values(), default=1)
    return [
        Bar(place * width, (place + 1) * width, count, round(max(2, 100 * count / tallest), 1))
        for place, count in sorted(bins.items())
    ]


class Segment(NamedTuple):
    label: str
    value: float
    start: float
    end: float


def stack(values: Mapping[str, float]) -> list[Segment]:
    """Lay values end to end from zero, with gains to the right and losses to the left."""
    segments, left, right = [], 0.0, 0.0
    for label, value in values.items():
        if value < 0:
            segments.append(Segment(label, value, left + value, left))
            left += value
        else:
            segments.append(Segment(label, value, right, right + value))
            right += value
    return segments
