"""This module defines a round in which every card is known."""

from __future__ import annotations

from collections.abc import Iterable

from . import _view  # the two modules name each other's class
from ._arguments import check_rules
from ._cards import Card, Cards, as_cards, parse_deck
from ._counts import pack
from ._phase import Phase
from ._rules import Rules
from ._score import Score
from ._state import State
from ._team import Team


def pile_and_stock(rules: Rules, deck: str) -> tuple[str, str]:
    """Return the pile and the stock with which a round starts."""
    stock = deck[2 * rules.players * rules.hand_size :]
    if not rules.upcard:
        return "", stock
    passed = len(stock) - len(stock.lstrip("2XR"))
    return stock[passed], stock[passed + 1 :] + stock[:passed]


class Round(State):
    """A round is dealt from `deck`, and changes with each `apply`. `totals` are the scores before it."""

    __slots__ = ()

    def __init__(
        self, rules: Rules, deck: Iterable[str], *, round: int = 0, totals: tuple[int, int] = (0, 0)
    ) -> None:
        check_rules(rules)
        cards = parse_deck(deck, rules.decks)
        size = rules.hand_size
        dealt = [pack(cards[i * size : (i + 1) * size]) for i in range(2 * rules.players)]
        self.rules = rules
        self.round = round
        self.turn = round % rules.players
        self.phase = Phase.DRAW
        self._teams = (Team(total=totals[0])._under(rules, round), Team(total=totals[1])._under(rules, round))
        self.question = self.went_out = None
        self._hands, self._backs = dealt[0::2], dealt[1::2]
        self._pile, self._stock = pile_and_stock(rules, cards)
        self._due = self._asked = self._refused = 0
        self._list_legal()

    apply = State._apply

    def clone(self) -> Round:
        """Return an independent copy."""
        return self._copy_as(Round)

    __copy__ = clone

    def view(self, seat: int | None = None) -> _view.View:
        """Return what a seat can see. The default is the seat that is to act."""
        return _view.View._of(self, seat)

    def hand(self, seat: int) -> Cards:
        return Cards._of(self._hands[seat])

    def back_hand(self, seat: int) -> Cards:
        """Return a seat's back hand, which is empty once it has been picked up."""
        return Cards._of(self._backs[seat])

    @property
    def stock(self) -> tuple[Card, ...]:
        """Return the stock, top card first."""
        return as_cards(self._stock)

    @property
    def scores(self) -> tuple[int, int]:
        """Return each team's score for this round, or what it would score if the round ended now."""
        return self._score(0).total, self._score(1).total

    @property
    def itemised_scores(self) -> tuple[Score, Score]:
        """Return the parts of `scores`."""
        return self._score(0), self._score(1)

    def __repr__(self) -> str:
        state = "over" if self.is_over else f"seat {self.to_act} to {self.phase}"
        return f"<Round {self.round}: {state}, {self.stock_size} in the stock>"

    def _score(self, side: int) -> Score:
        team = self._teams[side]
        left = Cards._of(sum(self._hands[side::2]) + sum(self._backs[side::2]))
        went_out = self.went_out is not None and self.went_out % 2 == side
        return Score(team.points, *team._bonuses(), self.rules.out_bonus * went_out, -self.rules.points(left))
