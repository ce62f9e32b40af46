"""This module writes play statistics as text, for both the terminal and the HTML page."""

from typing import NamedTuple

from handfoot import Rules
from handfoot_harness.formatting.figures import UNKNOWN
from handfoot_harness.report.play_statistics import PlayStatistics
from handfoot_harness.report.summary import RunSummary


class Column(NamedTuple):
    figure: str
    heading: str
    format: str


COLUMNS = (
    Column("clean_canastas", "Clean\ncanastas", ".2f"),
    Column("dirty_canastas", "Dirty\ncanastas", ".2f"),
    Column("piles_taken", "Piles\ntaken", ".2f"),
    Column("piles_given", "Piles\ngiven", ".2f"),
    Column("turns_to_open", "Turns\nto open", ".1f"),
    Column("went_out", "Went\nout", ".0%"),
    Column("points_left", "Points\nin hand", ",.0f"),
)

_SOURCES_NAMED = 2
_SMALLEST_SHARE = 0.15
"""A source of points is not named if it is smaller than this share of the largest, as it may be noise."""


def play_figures(play: PlayStatistics) -> list[str]:
    means = play.means()
    return [
        UNKNOWN if means[one.figure] is None else format(means[one.figure], one.format) for one in COLUMNS
    ]


def play_scope(summary: RunSummary) -> str:
    """Return a note on which games and rounds the play statistics count."""
    notes = []
    if summary.play_games < summary.results.games:
        notes.append(f"Counted in the first {summary.play_games:,} games.")
    if summary.faults:
        notes.append("A round that a bot forfeited counts as worse than any that was played.")
    return " ".join(notes)


def points_per_round(play: PlayStatistics, rules: Rules) -> dict[str, float]:
    return {source: points / play.rounds for source, points in play.points_by_source(rules).items()}


def reason_for_lead(summary: RunSummary) -> str | None:
    """Say where the better of two bots gains and loses its points, unless forfeits are part of the margin."""
    play, rules = summary.play, summary.settings.rules
    if len(play) != 2 or summary.faults:
        return None
    leader, _ = play
    own, other = (points_per_round(one, rules) for one in play.values())
    gaps = sorted(((own[source] - other[source], source) for source in own), key=lambda gap: -abs(gap[0]))
    least = max(10, _SMALLEST_SHARE * abs(gaps[0][0]))
    parts = []
    for verb, sign in (("gains", 1), ("loses", -1)):
        named = [f"{abs(gap):,.0f} points on {source}" for gap, source in gaps if sign * gap >= least]
        if named:
            parts.append(f"{verb} {' and '.join(named[:_SOURCES_NAMED])}")
    return f"In a round, {leader} {', and '.join(parts)}." if parts else None
