"""Lay out the plot of a bot's rating history. Positions are percentages of the plot's size."""

from collections.abc import Sequence
from dataclasses import dataclass

from handfoot_harness.formatting.charts import Axis
from handfoot_harness.league.db.ratings import Point
from handfoot_harness.league.ladder.standings import RatedVersion


@dataclass(frozen=True)
class PlotSegment:
    """This is one version's part of the plot. `line` and `band` are SVG points."""

    rated: RatedVersion
    start: float
    end: float
    line: str
    band: str
    last: float


@dataclass(frozen=True)
class Plot:
    ticks: list[tuple[float, float]]
    """Each rating with its distance from the top."""
    segments: list[PlotSegment]


def plot_history(histories: Sequence[tuple[RatedVersion, list[Point]]]) -> Plot | None:
    """Lay out the versions' histories side by side. Return None if no version has a rating."""
    rated = [
        (
            each,
            [
                *(point for point in points if point.games < now.games),
                Point(now.games, now.elo, now.elo95 or 0),
            ],
        )
        for each, points in histories
        if (now := each.standing).elo is not None
    ]
    if not rated:
        return None
    # The first intervals are so wide that they would flatten all the rest, so they may leave the plot.
    ends = [points[-1].elo + side * max(points[-1].elo95, 20) for _, points in rated for side in (-1, 1)]
    axis = Axis.linear([*ends, *(point.elo for _, points in rated for point in points)])
    width = 100 / len(rated)

    def height(elo: float) -> float:
        return round(100 - axis.place(elo), 2)

    segments = []
    for place, (each, points) in enumerate(rated):
        start, span = (place + 0.03) * width, 0.92 * width
        if len(points) == 1:
            points = [points[0]._replace(games=0), *points]
        first, last = points[0], points[-1]
        xs = [
            round(start + span * (point.games - first.games) / (last.games - first.games), 2)
            for point in points
        ]
        low, line, high = (
            [f"{x},{height(point.elo + side * point.elo95)}" for x, point in zip(xs, points, strict=True)]
            for side in (-1, 0, 1)
        )
        band = " ".join([*high, *reversed(low)])
        segments.append(PlotSegment(each, xs[0], xs[-1], " ".join(line), band, height(last.elo)))
    return Plot([(tick, height(tick)) for tick in axis.ticks], segments)
