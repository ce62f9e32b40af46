"""This module gives Python programs the evaluator's values for a position."""

from collections.abc import Iterable, Mapping

from handfoot import Rules, View
from handfoot.native import evaluator
from handfoot.native.evaluator.internal import out_of_reach
from handfoot_harness.errors import UsageError


def evaluate(view: View, *, known: Mapping[int, Iterable[str]] | None = None) -> list[evaluator.ActionValue]:
    """Return the legal actions, best first, each with its `action`, `points` and `win_chance`.

    `points` is the round's expected margin for the team of the view's seat. The order is by
    `win_chance + points / 12000`. `known` gives the cards that other seats are known to hold, as
    `KnownCards.known_to` returns them. Rules out of the evaluator's reach raise `UsageError`.
    docs/evaluator.md has the details.
    """
    values = evaluator.evaluate(view, known=known)
    check_reach(view.rules)
    return values


def check_reach(rules: Rules) -> None:
    """Raise `UsageError` if the evaluator's figures are too far off under these rules."""
    if reason := out_of_reach(rules):
        raise UsageError(reason)
