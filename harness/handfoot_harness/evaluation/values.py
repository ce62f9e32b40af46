"""This module gives Python programs the evaluator's values for a position."""

from collections.abc import Iterable, Mapping
from functools import cache

from handfoot import Rules, View
from handfoot.native import evaluator
from handfoot.native.evaluator.internal import is_trained_for
from handfoot_harness.messages import log


def evaluate(view: View, *, known: Mapping[int, Iterable[str]] | None = None) -> list[evaluator.ActionValue]:
    """Return the legal actions, best first, each with its `action`, `points` and `win_chance`.

    `points` is the round's expected margin for the team of the view's seat. The order is by
    `win_chance + points / 12000`. `known` gives the cards that other seats are known to hold, as
    `KnownCards.known_to` returns them. docs/evaluator.md has the details.
    """
    values = evaluator.evaluate(view, known=known)
    _warn_once_if_untrained(view.rules)
    return values


@cache
def _warn_once_if_untrained(rules: Rules) -> None:
    if not is_trained_for(rules):
        log.warning(
            "The evaluator was trained for the rules `partners` and `duel`. "
            "Its figures for other rules are rougher."
        )
