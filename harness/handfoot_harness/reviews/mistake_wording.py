"""This module puts leaks and mistakes into plain words, for the terminal and for web pages."""

from collections.abc import Iterable
from itertools import groupby
from typing import Final, NamedTuple

from handfoot import Card, Kind, Phase, View
from handfoot.internal import CANASTA_SIZE
from handfoot_harness.frames.words import action_words, plural
from handfoot_harness.printing import quantity
from handfoot_harness.reviews.pricing.kinds import LeakKind
from handfoot_harness.reviews.pricing.mistakes import Mistake
from handfoot_harness.reviews.pricing.plans import Plan, cards_of_plan, effects_of_plan, goes_out


class LeakWords(NamedTuple):
    """The words for one kind of leak."""

    title: str
    """What the bot does wrong, as words that follow its name."""
    instead: str
    """What was better, as words that follow "expert would"."""
    alternative: str
    """What another bot does differently, as words that follow that bot's name."""


LEAK_WORDS: Final = {
    LeakKind.MISSED_PILE: LeakWords("passes up the pile", "take it instead of drawing", "takes more piles"),
    LeakKind.BAD_PILE: LeakWords("takes poor piles", "draw instead", "takes fewer piles"),
    LeakKind.DISCARDED_WILD: LeakWords("discards wilds", "keep or lay the wild", "discards fewer wilds"),
    LeakKind.KEPT_THREE: LeakWords("keeps threes", "discard a three instead", "discards threes sooner"),
    LeakKind.WRONG_DISCARD: LeakWords("discards the wrong card", "discard another", "discards other cards"),
    LeakKind.SPENT_WILD: LeakWords("spends wilds too soon", "keep the wild in hand", "lays fewer wilds"),
    LeakKind.MISPLACED_WILD: LeakWords(
        "misplaces wilds", "lay the wild elsewhere, or lay other cards first", "lays wilds elsewhere"
    ),
    LeakKind.LAID_EARLY: LeakWords("lays naturals too soon", "keep those cards", "lays fewer naturals"),
    LeakKind.HELD_BACK: LeakWords("holds cards back", "lay more before discarding", "lays more cards"),
    LeakKind.STAYED_IN: LeakWords("stays in too long", "go out", "goes out sooner"),
    LeakKind.WENT_OUT: LeakWords("goes out too soon", "stay in", "stays in longer"),
    LeakKind.WRONG_ANSWER: LeakWords(
        "misleads its partner", "give the other answer to `ask`", "answers its partner differently"
    ),
}


def plan_text(plan: Plan) -> str:
    """Return a plan as a person would type it. Repeated actions are counted, as in `add K ×3`."""
    return _join_counted(plan)


def plan_words(plan: Plan) -> str:
    """Return a plan in the words of a game's log, as in "adds a king ×3, discards a four"."""
    return _join_counted(map(action_words, plan))


def _join_counted(texts: Iterable[str]) -> str:
    runs = [(text, len(list(run))) for text, run in groupby(texts)]
    return ", ".join(text if count == 1 else f"{text} ×{count}" for text, count in runs)


def plan_effect(view: View, plan: Plan) -> str:
    """Return what a plan achieves, such as "closes the kings clean, goes out". It may be empty."""
    effects = []
    spoiled: list[Card] = []
    for action, effect in zip(plan, effects_of_plan(view, plan), strict=False):
        if effect.taken:
            effects.append(f"takes {quantity(len(effect.taken), 'card')}")
        elif (meld := effect.meld) and meld.size == CANASTA_SIZE:
            effects.append(f"closes the {plural(meld.rank)} {'clean' if meld.is_clean else 'dirty'}")
            spoiled = [rank for rank in spoiled if rank is not meld.rank]
        elif meld and action.kind is Kind.ADD and action.wild and meld.wilds == 1:
            spoiled.append(meld.rank)
    effects += [f"makes the {plural(rank)} dirty" for rank in spoiled]
    if view.phase is not Phase.PLAY:
        return ", ".join(effects)
    if goes_out(view, plan):
        effects.append("goes out")
    elif not view.due and len(cards_of_plan(view, plan)) == len(view.hand):
        effects.append("reaches the back hand")
    return ", ".join(effects)


def cost_text(mistake: Mistake) -> str:
    """Return a mistake's cost in points, and in the chance of winning if that is 1% or more."""
    chance = round(100 * abs(mistake.win_chance_cost))
    return f"{abs(mistake.cost):,.0f} points" + (f", {chance}% of a win" if chance else "")


def with_effect(words: str, view: View, plan: Plan) -> str:
    """Add what a plan achieves to the words for it, as in "adds a nine (goes out)"."""
    return f"{words} ({effect})" if (effect := plan_effect(view, plan)) else words


def mistake_text(mistake: Mistake, view: View) -> str:
    """Return what was played, what it cost and what was better, as words that follow the seat's name."""
    played = with_effect(action_words(mistake.played[0]), view, mistake.played)
    better = with_effect(plan_words(mistake.better), view, mistake.better)
    return f"{played}, which costs {cost_text(mistake)}. Better: {better}"
