"""This module defines the game's 97 actions. Each exists as a single shared object."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import Final

from ._cards import NATURALS, WILDS, Card
from ._counts import pack
from ._quote import quote


class IllegalActionError(ValueError):
    """This is raised for an illegal action. The message names the action and the rule that it broke."""


class Kind(StrEnum):
    """A kind is the first word of an action."""

    DRAW = "draw"
    TAKE = "take"
    MELD = "meld"
    ADD = "add"
    RED = "red"
    ASK = "ask"
    YES = "yes"
    NO = "no"
    DISCARD = "discard"


class Lay:
    """A lay describes the cards that a `meld` or an `add` moves from the hand to the table."""

    __slots__ = ("cards", "counts", "naturals", "points", "rank", "wild")

    def __init__(self, rank: Card, size: int, wild: Card | None) -> None:
        self.rank, self.wild = rank, wild
        self.naturals = size - 1 if wild else size
        self.cards = rank * self.naturals + (wild or "")
        self.counts = pack(self.cards)
        self.points = rank.points * self.naturals + (wild.points if wild else 0)


class Action(str):
    """An action is its text, so `Action("meld K 2") == "meld K 2"` and `"take" in view.legal` works."""

    __slots__ = ("card", "kind", "number", "wild")

    kind: Kind
    card: Card | None
    """The rank melded, added to or asked about, or the card discarded."""
    wild: Card | None
    """The wild that a `meld` or an `add` lays."""
    number: int
    """The position in `ACTIONS`."""

    def __new__(cls, text: str) -> Action:
        if isinstance(text, str):
            if action := _BY_TEXT.get(text):
                return action
            word, *cards = text.split() or [""]
            if action := _BY_TEXT.get(" ".join([word.lower(), *map(str.upper, cards)])):
                return action
        raise IllegalActionError(f"{quote(text)} is not an action: {_why_not(text)}")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("an Action cannot be changed")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("an Action cannot be changed")

    def __reduce__(self) -> tuple[type[Action], tuple[str]]:
        return Action, (str(self),)

    def __repr__(self) -> str:
        return f"Action({str(self)!r})"


def cards_played(action: Action, taken: Sequence[Card]) -> tuple[Card, ...]:
    """Return the cards that an action takes out of the hand. Only `take` depends on the cards taken."""
    if action.kind is Kind.TAKE:
        return taken[-1], taken[-1]
    if action.kind is Kind.RED:
        return (Card.RED_THREE,)
    if not action.card or action.kind is Kind.ASK:
        return ()
    last = action.wild or action.card
    return (action.card, action.card, last) if action.kind is Kind.MELD else (last,)


def _why_not(text: object) -> str:
    """Explain why a text is not an action."""
    match text.upper().split() if isinstance(text, str) else []:
        case ["MELD" | "ADD" | "ASK", "R" | "B" | "3", *_]:
            return "threes are never melded"
        case ["MELD" | "ADD" | "ASK", "2" | "X", *_]:
            return "wilds make no meld of their own"
    return "actions read like 'draw', 'take', 'meld K', 'add T 2', 'red', 'ask K', 'yes' or 'discard B'"


def _make_all() -> tuple[Action, ...]:
    parts: list[tuple[Kind, Card | None, Card | None]] = [(Kind.DRAW, None, None), (Kind.TAKE, None, None)]
    parts += [
        (kind, rank, wild) for kind in (Kind.MELD, Kind.ADD) for wild in (None, *WILDS) for rank in NATURALS
    ]
    parts += [(Kind.RED, None, None), *((Kind.ASK, rank, None) for rank in NATURALS)]
    parts += [(Kind.YES, None, None), (Kind.NO, None, None), *((Kind.DISCARD, card, None) for card in Card)]
    actions = []
    for number, (kind, card, wild) in enumerate(parts):
        action = str.__new__(Action, " ".join(word for word in (kind, card, wild) if word))
        for name, value in (("kind", kind), ("card", card), ("wild", wild), ("number", number)):
            object.__setattr__(action, name, value)
        actions.append(action)
    return tuple(actions)


ACTIONS: Final = _make_all()
"""Every action. Lists of legal actions keep this order."""

_BY_TEXT: Final[dict[str, Action]] = {str(action): action for action in ACTIONS}

DRAW, TAKE, RED, YES, NO = map(Action, ("draw", "take", "red", "yes", "no"))

LAYS: Final = {
    action: Lay(action.card, 3 if action.kind is Kind.MELD else 1, action.wild)
    for action in ACTIONS
    if action.card and action.kind in (Kind.MELD, Kind.ADD)
}
