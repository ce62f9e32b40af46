"""These functions write a report's numbers and table notes as text, for the terminal and web pages."""

from collections.abc import Sequence
from dataclasses import replace

from handfoot_harness.ratings import Comparison, Pairing, Results, Standing

MAX_PAIRING_ROWS = 28
"""A report lists its pairings only if there are no more than this, or no more than there are bots."""
UNKNOWN = "–"


def signed(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"{round(value):+,}" if round(value) else "0"


def rating(standing: Standing, results: Results) -> str:
    """Write a rating. It has a sign if the mean is zero, and none if a bot is anchored."""
    written = signed(standing.elo).removeprefix("+") if results.anchor else signed(standing.elo)
    return written + ("*" if standing.penalized else "")


def unsigned(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def with_interval(value: float | None, half_width: float | None) -> str:
    return signed(value) if half_width is None else f"{signed(value)} ± {unsigned(half_width)}"


def margin(row: Standing | Pairing | Comparison) -> str:
    """Write a bot's margin, or a pairing's with its interval."""
    if row.margin is None:
        return UNKNOWN
    if isinstance(row, Standing):
        return signed(row.margin)
    return with_interval(row.margin.mean, row.margin.half_width)


def adjusted_margin(row: Pairing | Comparison) -> str:
    """Write a luck-adjusted margin as `margin` writes a plain one."""
    return margin(replace(row, margin=row.adjusted_margin))


def score_difference(comparison: Comparison) -> str:
    """Write the difference between two challengers' scores, in percentage points."""
    half_width = None if comparison.score95 is None else 100 * comparison.score95
    return with_interval(100 * comparison.score, half_width)


def comparison_notes(comparisons: Sequence[Comparison]) -> list[str]:
    """Return the notes that explain a table of comparisons."""
    notes = [f"How much better the first bot did than the second against {comparisons[0].opponent}."]
    better = [
        f"{one.better} is better than {one.b if one.better == one.a else one.a}"
        for one in comparisons
        if one.better
    ]
    if better:
        notes.append(f"At least 95% sure: {'; '.join(better)}.")
    elif not all(one.identical for one in comparisons):
        notes.append("No challenger is shown to be better than another yet.")
    return notes + [f"{one.a} and {one.b} played identically." for one in comparisons if one.identical]


def percent(share: float) -> str:
    """Write a share as a whole percentage. Only exactly 0 and exactly 1 are written as 0 and 100."""
    return str(round(100 * share) if share in (0, 1) else min(99, max(1, round(100 * share))))


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"


def table_notes(results: Results) -> list[str]:
    """Return the notes that explain special cases in the standings."""
    notes = []
    if any(standing.penalized for standing in results.standings):
        notes.append(
            "* This rating depends on games that one side always won, so the true gap may be far larger."
        )
    if results.groups > 1:
        notes.append("The groups never met: ratings compare only within a group.")
    if results.anchor:
        notes.append(f"Intervals are for the distance from {results.anchor}.")
    if results.same_deals:
        notes.append("Every pairing plays the same deals, and the intervals allow for that.")
    return notes


def score_shares(results: Results) -> dict[tuple[str, str], float]:
    """Return the share of the score that each bot took from each opponent."""
    shares = {}
    for pairing in results.pairings:
        if pairing.games:
            share = (pairing.wins + pairing.draws / 2) / pairing.games
            shares[pairing.a, pairing.b], shares[pairing.b, pairing.a] = share, 1 - share
    return shares
