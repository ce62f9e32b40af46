"""This module chooses among the engine's ways to lay the cards that a person has typed or selected."""

from collections.abc import Sequence

from handfoot import Action, Card, IllegalActionError, View
from handfoot_harness.frames.words import plural


class UnclearWildsError(IllegalActionError):
    """The selected wilds could go on more than one rank, so the person must say which."""


def way_to_lay(view: View, cards: str, onto: str | None = None) -> Sequence[Action]:
    """Return the actions that lay these cards, or raise `IllegalActionError` with the reason.

    `onto` is the rank of a meld that the person has chosen.
    """
    first, *others = view.ways_to_lay(cards, onto)
    if any(_wilds_by_rank(way) != _wilds_by_rank(first) for way in others):
        raise UnclearWildsError("say where the wilds go")
    if onto and all(action.card != onto for action in first):
        raise IllegalActionError(f"none of these cards goes on the {plural(Card(onto))}")
    return first


def targets(view: View, cards: str) -> list[str]:
    """Return the ranks of the open melds on which these cards can be laid, and "" if they need no choice."""

    def fits(onto: str) -> bool:
        try:
            return bool(way_to_lay(view, cards, onto or None))
        except IllegalActionError:
            return False

    return list(filter(fits, ["", *view.us.melds]))


def _wilds_by_rank(way: Sequence[Action]) -> list[str]:
    return sorted(f"{action.card}{action.wild}" for action in way if action.wild)
