"""Define the one rule by which a forfeited game is scored in points."""

from typing import Final

from handfoot import Rules

_BONUSES_PER_DECK: Final = 4
"""A deck has cards for about seven canastas. This many bonuses are about half of the most that it scores."""
_USUAL_BONUS: Final = 500


def forfeit_loss(rules: Rules) -> int:
    """Return the number of points by which a forfeited game is lost.

    It is more than a bot loses by playing on, however badly, so quitting never improves a margin.
    """
    bonuses = (rules.clean_bonus, rules.dirty_bonus, rules.red_three_points, rules.black_three_points)
    return rules.rounds * (_BONUSES_PER_DECK * max(_USUAL_BONUS, *bonuses) * rules.decks + rules.out_bonus)
