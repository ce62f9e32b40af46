"""This module names the kinds of leak, and finds the kind of a difference between two plans."""

from collections import Counter
from enum import StrEnum
from typing import Final

from handfoot import Action, Kind, View
from handfoot_harness.reviews.pricing.plans import Plan, goes_out


class LeakKind(StrEnum):
    """The way in which a move differs from a better one. The values appear in JSON, and must not change."""

    MISSED_PILE = "missed-pile"
    BAD_PILE = "bad-pile"
    DISCARDED_WILD = "discarded-wild"
    KEPT_THREE = "kept-three"
    WRONG_DISCARD = "wrong-discard"
    SPENT_WILD = "spent-wild"
    MISPLACED_WILD = "misplaced-wild"
    LAID_EARLY = "laid-early"
    HELD_BACK = "held-back"
    STAYED_IN = "stayed-in"
    WENT_OUT = "went-out"
    WRONG_ANSWER = "wrong-answer"


_LAYS: Final = (Kind.MELD, Kind.ADD, Kind.RED)


def classify(view: View, played: Plan, better: Plan) -> LeakKind:
    """Return the kind of the difference between two plans that start from the same view."""
    if view.question:
        return LeakKind.WRONG_ANSWER
    if "draw" in view.legal:
        return LeakKind.MISSED_PILE if played[0].kind is Kind.DRAW else LeakKind.BAD_PILE
    if played[0].kind is Kind.DISCARD and _discards_wild(played) and not _discards_wild(better):
        return LeakKind.DISCARDED_WILD
    if goes_out(view, played) != goes_out(view, better):
        return LeakKind.WENT_OUT if goes_out(view, played) else LeakKind.STAYED_IN
    played_lays, better_lays = _lays(played), _lays(better)
    if extra := played_lays - better_lays:
        if not next(iter(extra)).wild:
            return LeakKind.LAID_EARLY
        spends_more = _wilds_laid(played) > _wilds_laid(better)
        return LeakKind.SPENT_WILD if spends_more else LeakKind.MISPLACED_WILD
    if _discards_wild(played) and not _discards_wild(better):
        return LeakKind.DISCARDED_WILD
    if better_lays - played_lays:
        return LeakKind.HELD_BACK
    if played[-1].kind is not Kind.DISCARD or played[-1] == better[-1]:  # only the order differs
        return LeakKind.MISPLACED_WILD if _wilds_laid(played) else LeakKind.LAID_EARLY
    keeps_three = better[-1] in ("discard B", "discard R") and played[-1] not in ("discard B", "discard R")
    return LeakKind.KEPT_THREE if keeps_three else LeakKind.WRONG_DISCARD


def _lays(plan: Plan) -> Counter[Action]:
    return Counter(action for action in plan if action.kind in _LAYS)


def _wilds_laid(plan: Plan) -> int:
    return sum(action.wild is not None for action in plan)


def _discards_wild(plan: Plan) -> bool:
    return plan[-1] in ("discard 2", "discard X")
