"""This module has what a round and a view share: the cards on the table, and how an action moves them.

A view is a round in which the cards that its seat cannot see are face down, so one set of rules
serves both.
"""

from __future__ import annotations

from typing import TypeVar

from ._actions import DRAW, LAYS, NO, RED, TAKE, Action, Kind
from ._cards import CARD, Card, Cards, as_cards
from ._counts import BIT, ONE, ORDER, SIZE_SHIFT, kinds, pack
from ._effect import Effect, effect_of
from ._legal import ANSWERS, ONLY_DRAW, PAIR_OF, after_drawing, after_laying, before_drawing
from ._phase import Phase
from ._refusal import broken_rule, refusal
from ._rules import Rules
from ._team import Team

# Looking up an enum's member costs as much as a tenth of a step.
_DRAW, _PLAY, _ANSWER, _OVER = Phase
_new = object.__new__
_DISCARD, _ASK = Kind.DISCARD, Kind.ASK
_DRAWN = {first + second: ONE[first] + ONE.get(second, 0) for first in ORDER for second in (*ORDER, "")}

_S = TypeVar("_S", bound="State")


class State:
    """This is the base class of `Round` and `View`."""

    __slots__ = (
        "_asked",
        "_backs",
        "_due",
        "_hands",
        "_pile",
        "_refused",
        "_stock",
        "_teams",
        "legal",
        "phase",
        "question",
        "round",
        "rules",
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
    question: Card | None
    """The rank just asked about, while the partner has to answer."""
    went_out: int | None

    _teams: tuple[Team, Team]
    _hands: list[int]
    _backs: list[int]  # 0 once picked up
    _pile: str  # the top card is last
    _stock: str  # the top card is first
    _due: int
    _asked: int
    _refused: int

    @property
    def teams(self) -> tuple[Team, Team]:
        """Return both teams. Seat `s` is in `teams[s % 2]`."""
        return self._teams

    @property
    def to_act(self) -> int:
        """Return the seat that must choose an action."""
        return self.turn ^ 2 if self.phase is _ANSWER else self.turn

    @property
    def is_over(self) -> bool:
        return self.phase is _OVER

    @property
    def pile(self) -> tuple[Card, ...]:
        """Return the discard pile, top card last."""
        return as_cards(self._pile)

    @property
    def stock_size(self) -> int:
        return len(self._stock)

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """Return the size of each seat's hand, without back hands that still lie face down."""
        return tuple([hand >> SIZE_SHIFT for hand in self._hands])

    @property
    def has_back_hand(self) -> tuple[bool, ...]:
        """Return, for each seat, whether its back hand is still to be picked up."""
        return tuple(map(bool, self._backs))

    @property
    def due(self) -> Cards:
        """Return the rest of a taken pile, which joins the hand once the opening is complete."""
        return Cards._of(self._due)

    @property
    def asked(self) -> tuple[Card, ...]:
        """Return the ranks asked about in this turn."""
        return as_cards(kinds(self._asked)) if self._asked else ()

    @property
    def refused(self) -> tuple[Card, ...]:
        """Return the ranks to which the partner said no in this turn."""
        return as_cards(kinds(self._refused)) if self._refused else ()

    def effect(self, action: Action | str) -> Effect:
        """Return the cards that a legal action would move. An illegal one raises `IllegalActionError`."""
        action = Action(action)
        if action not in self.legal:
            raise refusal(self, action)
        return effect_of(self, action)

    def why_not(self, action: Action | str) -> str | None:
        """Return the rule that an action would break, in plain words, or None if the action is legal."""
        action = Action(action)
        return None if action in self.legal else broken_rule(self, action)

    def _copy_as(self, cls: type[_S]) -> _S:
        copy = _new(cls)
        copy.rules = self.rules
        copy.round = self.round
        copy.turn = self.turn
        copy.phase = self.phase
        copy.legal = self.legal
        copy._teams = self._teams
        copy.question = self.question
        copy.went_out = self.went_out
        copy._hands = self._hands.copy()
        copy._backs = self._backs.copy()
        copy._pile = self._pile
        copy._stock = self._stock
        copy._due = self._due
        copy._asked = self._asked
        copy._refused = self._refused
        return copy

    def _apply(self, action: Action | str) -> None:
        """Play an action for the seat `to_act`. An illegal one raises, and changes nothing."""
        # Most of the engine's time goes here, so the common actions avoid function calls.
        if type(action) is not Action:
            action = Action(action)
        if action not in self.legal:
            raise refusal(self, action)
        seat = self.turn
        hands = self._hands
        team = self._teams[seat & 1]
        if action is DRAW:
            stock = self._stock
            hands[seat] = hand = hands[seat] + _DRAWN[stock[:2]]
            self._stock = stock[2:]
            self.phase = _PLAY
        elif action.kind is _DISCARD:
            card = action[-1]
            self._pile += card
            self._asked = self._refused = 0
            hands[seat] = hand = hands[seat] - ONE[card]
            if (not hand and not self._pick_up_or_go_out(seat)) or not self._stock:
                self.phase, self.legal = _OVER, ()
                return
            self.turn = seat = (seat + 1) % len(hands)
            self.phase = _DRAW
            if hands[seat] & PAIR_OF[card]:
                self._list_legal()
            else:
                self.legal = ONLY_DRAW
            return
        elif action.kind is _ASK or self.question:
            self._ask_or_answer(action)
            return
        else:
            if lay := LAYS.get(action):
                hand, team = hands[seat] - lay.counts, team._with_cards(lay.rank, lay.cards)
            else:
                hand, team = self._take() if action is TAKE else self._play_red_three()
            self._teams = (self._teams[0], team) if seat & 1 else (team, self._teams[1])
            if self._due and team.opened:
                hand += self._due
                self._due = 0
            hands[seat] = hand
            if not hand and not (hand := self._pick_up_or_go_out(seat)):
                self.phase, self.legal = _OVER, ()
                return
        self.legal = after_drawing(
            hand, team, self._asked, self._refused, not self._backs[seat], self._stock, self.rules
        )

    def _ask_or_answer(self, action: Action) -> None:
        if self.question:
            if action is NO:
                self._refused |= BIT[self.question]
            self.phase = _PLAY
        else:
            self._asked |= BIT[action[-1]]
            self.phase = _ANSWER
        self.question = action.card
        self._list_legal()

    def _take(self) -> tuple[int, Team]:
        """Take the pile. Return the hand and the team after the top card and its pair are melded."""
        rank = CARD[self._pile[-1]]
        limit = self.rules.take_cards  # with 0, the first slice starts at the bottom, and the second is empty
        self._due = pack(self._pile[-limit:-1])
        self._pile = self._pile[:-limit]
        self._stock = self._stock[2:] + self._stock[:2]
        self.phase = _PLAY
        return self._hands[self.turn] - 2 * ONE[rank], self._teams[self.turn & 1]._with_cards(rank, rank * 3)

    def _play_red_three(self) -> tuple[int, Team]:
        """Return the hand and the team after `red`, with the replacement drawn if the rules give one."""
        hand, team = after_laying(RED, self._hands[self.turn], self._teams[self.turn & 1])
        if self.rules.red_threes == "lay":
            hand += ONE[self._stock[0]]
            self._stock = self._stock[1:]
        return hand, team

    def _pick_up_or_go_out(self, seat: int) -> int:
        """Return the new hand of a seat that has played its last card: the back hand, or 0 if it is out."""
        hand = self._hands[seat] = self._backs[seat]
        self._backs[seat] = 0
        if not hand:
            self.went_out = seat
        return hand

    def _list_legal(self) -> None:
        seat = self.turn
        phase = self.phase
        if phase is _PLAY:
            self.legal = after_drawing(
                self._hands[seat],
                self._teams[seat & 1],
                self._asked,
                self._refused,
                not self._backs[seat],
                self._stock,
                self.rules,
            )
        elif phase is _DRAW:
            self.legal = before_drawing(
                self._hands[seat], self._teams[seat & 1], self._pile, not self._backs[seat], self.rules
            )
        else:
            self.legal = ANSWERS if phase is _ANSWER else ()
