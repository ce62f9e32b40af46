"""What a round and a view have in common: the cards on the table, and how an action moves them.

A view is a round in which the cards that its seat cannot see are face down, so one set of rules
serves both.
"""

from __future__ import annotations

from enum import StrEnum
from typing import TypeVar

from ._actions import DRAW, NO, TAKE, Action, Kind
from ._cards import CARD, Card, Cards, as_cards
from ._counts import BIT, ONE, SIZE_SHIFT, kinds, pack
from ._legal import ANSWERS, after_drawing, after_laying, before_drawing
from ._rules import Rules
from ._team import Team


class Phase(StrEnum):
    DRAW = "draw"
    """The turn starts: draw, or take the pile."""
    PLAY = "play"
    """Lay cards, ask, or discard."""
    ANSWER = "answer"
    """The partner of the player in turn says yes or no."""
    OVER = "over"


# Looking up an enum's member costs as much as a tenth of a step.
_DRAW, _PLAY, _ANSWER, _OVER = Phase
_DISCARD, _ASK = Kind.DISCARD, Kind.ASK

_S = TypeVar("_S", bound="State")


class State:
    __slots__ = (
        "_asked",
        "_backs",
        "_due",
        "_hands",
        "_pile",
        "_refused",
        "_stock",
        "legal",
        "phase",
        "question",
        "round",
        "rules",
        "teams",
        "turn",
        "went_out",
    )

    rules: Rules
    round: int
    """The number of this round, from 0."""
    turn: int
    """The seat whose turn it is. While a question is open, its partner acts."""
    phase: Phase
    legal: tuple[Action, ...]
    """In the order of `ACTIONS`."""
    teams: tuple[Team, Team]
    """Seat `s` is in `teams[s % 2]`."""
    question: Card | None
    """The rank just asked about, while the partner has to answer."""
    went_out: int | None

    _hands: list[int]
    _backs: list[int]  # 0 once picked up
    _pile: str  # the top card is last
    _stock: str  # the top card is first
    _due: int
    _asked: int
    _refused: int

    @property
    def to_act(self) -> int:
        """The seat that must choose an action."""
        return self.turn ^ 2 if self.phase is _ANSWER else self.turn

    @property
    def is_over(self) -> bool:
        return self.phase is _OVER

    @property
    def pile(self) -> tuple[Card, ...]:
        """The discard pile. The top card is last."""
        return as_cards(self._pile)

    @property
    def stock_size(self) -> int:
        return len(self._stock)

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """By seat, without back hands that still lie face down."""
        return tuple([hand >> SIZE_SHIFT for hand in self._hands])

    @property
    def has_back_hand(self) -> tuple[bool, ...]:
        """By seat: whether its back hand is still to be picked up."""
        return tuple(map(bool, self._backs))

    @property
    def due(self) -> Cards:
        """The rest of a taken pile, which joins the hand once the opening is complete."""
        return Cards._of(self._due)

    @property
    def asked(self) -> tuple[Card, ...]:
        """The ranks asked about in this turn."""
        return as_cards(kinds(self._asked)) if self._asked else ()

    @property
    def refused(self) -> tuple[Card, ...]:
        """The ranks to which the partner said no in this turn."""
        return as_cards(kinds(self._refused)) if self._refused else ()

    def _copy_as(self, cls: type[_S]) -> _S:
        copy = cls.__new__(cls)
        copy.rules = self.rules
        copy.round = self.round
        copy.turn = self.turn
        copy.phase = self.phase
        copy.legal = self.legal
        copy.teams = self.teams
        copy.question = self.question
        copy.went_out = self.went_out
        copy._hands = self._hands[:]
        copy._backs = self._backs[:]
        copy._pile = self._pile
        copy._stock = self._stock
        copy._due = self._due
        copy._asked = self._asked
        copy._refused = self._refused
        return copy

    def _move(self, action: Action) -> None:
        """Carry out an action that is known to be legal. `legal` is out of date until `_list_legal`."""
        seat = self.turn
        hands = self._hands
        if action is DRAW:
            stock = self._stock
            hands[seat] += ONE[stock[0]] + ONE[stock[1]] if len(stock) > 1 else ONE[stock]
            self._stock = stock[2:]
            self.phase = _PLAY
        elif action.kind is _DISCARD:
            self._discard(seat, action[-1])
        elif action is TAKE:
            self._take(seat)
        elif action.kind is _ASK:
            self.question = action.card
            self._asked |= BIT[action[-1]]
            self.phase = _ANSWER
        elif self.question:
            if action is NO:
                self._refused |= BIT[self.question]
            self.question = None
            self.phase = _PLAY
        else:
            self._settle(seat, *after_laying(action, hands[seat], self.teams[seat & 1]))

    def _discard(self, seat: int, card: str) -> None:
        self._pile += card
        self._asked = self._refused = 0
        self._hands[seat] = hand = self._hands[seat] - ONE[card]
        if not hand and self._hand_is_played(seat):
            return
        if self._stock:
            self.turn = (seat + 1) % len(self._hands)
            self.phase = _DRAW
        else:
            self.phase = _OVER

    def _take(self, seat: int) -> None:
        rank = CARD[self._pile[-1]]
        self._due = pack(self._pile[:-1])
        self._pile = ""
        self._stock = self._stock[2:] + self._stock[:2]
        self.phase = _PLAY
        self._settle(
            seat, self._hands[seat] - 2 * ONE[rank], self.teams[seat & 1]._with_cards(rank, rank * 3)
        )

    def _settle(self, seat: int, hand: int, team: Team) -> None:
        """Cards have been laid, and these are the hand and the team now."""
        self.teams = (self.teams[0], team) if seat & 1 else (team, self.teams[1])
        if self._due and team.opened:
            hand += self._due
            self._due = 0
        self._hands[seat] = hand
        if not hand:
            self._hand_is_played(seat)

    def _hand_is_played(self, seat: int) -> bool:
        """Pick up the back hand, or go out. True if the round has ended."""
        if self._backs[seat]:
            self._hands[seat], self._backs[seat] = self._backs[seat], 0
            return False
        self.went_out = seat
        self.phase = _OVER
        return True

    def _list_legal(self) -> None:
        seat = self.turn
        phase = self.phase
        if phase is _PLAY:
            self.legal = after_drawing(
                self._hands[seat],
                self.teams[seat & 1],
                self._asked,
                self._refused,
                not self._backs[seat],
                self.rules,
            )
        elif phase is _DRAW:
            self.legal = before_drawing(
                self._hands[seat], self.teams[seat & 1], self._pile, not self._backs[seat], self.rules
            )
        else:
            self.legal = ANSWERS if phase is _ANSWER else ()
