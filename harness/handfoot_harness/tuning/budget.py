"""Divide a tuning's games among its generations and its test."""

import math
from dataclasses import dataclass
from typing import Final, Self

from handfoot_harness.errors import UsageError

DEFAULT_GAMES: Final = 6000
MAX_FINALISTS: Final = 3
"""How many candidates may be checked for forfeits before the defaults are kept."""
_MIN_GAMES_FOR_EACH_OPPONENT: Final = 24
_SHARE_OF_THE_TEST: Final = 0.2
_MIN_POPULATION, _MAX_POPULATION = 4, 16
_MAX_GENERATIONS: Final = 40


@dataclass(frozen=True, slots=True)
class Budget:
    """Says how large the search is. The test gets all the games that are left after it."""

    generations: int
    population: int
    deals: int
    """For each candidate and opponent, if no two candidates are equal."""

    @classmethod
    def divide(cls, games: int, opponents: int) -> Self:
        """Return the budget for this many games in all. More games give both more and longer generations."""
        if games < (least := _MIN_GAMES_FOR_EACH_OPPONENT * opponents):
            raise UsageError(f"--games must be at least {least} for this tuning. Thousands are usual.")
        deals = int(games * (1 - _SHARE_OF_THE_TEST)) // (2 * opponents)
        generations = min(max(round(math.sqrt(deals / 12)), 1), _MAX_GENERATIONS)
        population = min(max(deals // (2 * generations), _MIN_POPULATION), _MAX_POPULATION)
        each = max(deals // (generations * population + MAX_FINALISTS), 1)
        return cls((deals // each - MAX_FINALISTS) // population, population, each)
