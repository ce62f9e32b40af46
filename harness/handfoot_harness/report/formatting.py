"""These functions write a report's numbers and table notes as text, for the terminal and web pages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from handfoot_harness.ratings import Comparison, Pairing, Results, Standing

MAX_PAIRING_ROWS = 28
"""A report lists its pairings only if there are no more than this, or no more than there are bots."""
UNKNOWN = "–"
_FORFEITS_MARK = "†"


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
    """Write a bot's or a pairing's margin, with a mark if it leaves out forfeited deals."""
    if row.margin is None:
        return UNKNOWN
    if isinstance(row, Standing):
        written = signed(row.margin)
    else:
        written = with_interval(row.margin.mean, row.margin.half_width)
    return written + (_FORFEITS_MARK if row.forfeited_deals else "")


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
    if any(one.margin and one.margin.half_width is None for one in comparisons):
        notes.append("Without a ±, the difference was the same on every deal.")
    return notes


def margin_notes(rows: Iterable[Standing | Pairing]) -> list[str]:
    """Return the note that explains the mark of `margin`, if one of these rows has it."""
    if any(row.forfeited_deals and row.margin is not None for row in rows):
        return [
            f"{_FORFEITS_MARK} Leaves out deals with a forfeit, so it can flatter the bot that forfeited."
        ]
    return []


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
