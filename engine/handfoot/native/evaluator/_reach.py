"""This module tells under which settings the evaluator's figures are too far off to be shown.

`benchmarks.evaluator_reach` finds them. Run it again after any training.
"""

from typing import Final

from ..._rules import Rules

_HIGHEST_THRESHOLD: Final = 200
_SMALLEST_STOCK_FOR_FOUR: Final = 40


def out_of_reach(rules: Rules) -> str | None:
    """Return why reviews and chances are refused under these rules, or None if they are not."""
    if max(rules.thresholds[: rules.rounds], default=0) > _HIGHEST_THRESHOLD:
        return f"The evaluator cannot judge play when opening needs more than {_HIGHEST_THRESHOLD} points."
    if rules.players == 4 and rules.decks == 2:
        return "The evaluator cannot judge play when four players share two decks."
    if rules.players == 4 and rules.stock_size < _SMALLEST_STOCK_FOR_FOUR:
        return f"The evaluator cannot judge four players with a stock under {_SMALLEST_STOCK_FOR_FOUR} cards."
    if rules.out_clean >= 3 and rules.dirty_bonus > 3 * rules.clean_bonus:
        return "The evaluator cannot judge rules that need many clean canastas but pay more for dirty ones."
    return None
