"""This module numbers the bots in a table of standings."""

from typing import Final

from handfoot_harness.ratings.results import Results

_EQUAL_ELO: Final = 0.001
"""Ratings that are closer than this differ only by the rounding errors of the fit."""


def ranks(results: Results, *, within_groups: bool = False) -> dict[str, int]:
    """Return each bot's rank, by name. Bots with equal ratings share a rank, as in 1, 2, 2, 4."""
    found: dict[str, int] = {}
    place, above = 0, None
    for bot in results.standings:
        if above and above.group == bot.group:
            place += 1
            is_tied = abs((above.elo or 0) - (bot.elo or 0)) < _EQUAL_ELO
            found[bot.name] = found[above.name] if is_tied else place
        else:
            found[bot.name] = place = 1 if within_groups else place + 1
        above = bot
    return found
