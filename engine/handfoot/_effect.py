"""This module says which cards an action moves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._actions import DRAW, RED, TAKE, Action, Kind, cards_played
from ._cards import Card, as_cards
from ._team import Meld

if TYPE_CHECKING:
    from ._state import State


@dataclass(frozen=True, slots=True)
class Effect:
    """An effect lists the cards that one action moves."""

    played: tuple[Card, ...] = ()
    """The cards that leave the hand, for the table or the pile."""
    taken: tuple[Card, ...] = ()
    """The cards that leave the pile, with its top card last."""
    draws: int = 0
    """How many cards come from the stock."""
    laid: tuple[Card, ...] = ()
    """The cards that reach the table."""
    meld: Meld | None = None
    """The meld or canasta that they make."""


def effect_of(state: State, action: Action) -> Effect:
    """Return the effect of a legal action."""
    if action is DRAW:
        return Effect(draws=min(state.stock_size, 2))
    taken = as_cards(state._pile[-state.rules.take_cards :]) if action is TAKE else ()
    played = cards_played(action, taken)
    if action.kind is Kind.DISCARD or not played:
        return Effect(played)
    if action is RED:
        return Effect(played, draws=int(state.rules.red_threes == "lay"), laid=played)
    laid = taken[-1:] + played
    meld = state._teams[state.turn & 1]._meld_with(action.card or laid[0], "".join(laid))
    return Effect(played, taken, laid=laid, meld=meld)
