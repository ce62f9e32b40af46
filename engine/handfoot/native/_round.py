"""This module wraps one round in the core, with every card known."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from .._actions import ACTIONS, Action
from .._cards import Card, Cards, as_cards, parse_deck
from .._counts import ORDER
from .._effect import Effect
from .._phase import Phase
from .._refusal import refusal
from .._rules import Rules
from .._score import Score
from .._team import Team
from .._view import View
from ._arguments import LARGEST_INT32, card_numbers, rules_struct, seed_number, whole_number
from ._library import (
    check,
    hf_apply,
    hf_deal,
    hf_expert_action,
    hf_itemised_score,
    hf_play_out,
    hf_policy_action,
    hf_rng_new,
    hf_sample,
    hf_score,
    hf_to_act,
)
from ._policies import Policy, evaluator_for, policy_number
from ._structs import MAX_TOTAL, NONE, StateStruct
from ._views import PHASES, Known, sampler_struct, spell, view_of


class Round:
    """A round that works like `handfoot.Round`, and can be played to its end inside the core."""

    __slots__ = ("_rules", "_state")

    def __init__(
        self, rules: Rules, deck: Iterable[str], round: int = 0, totals: tuple[int, int] = (0, 0)
    ) -> None:
        settings = rules_struct(rules)
        cards = parse_deck(deck, rules.decks)
        number = whole_number("round", round, 0, LARGEST_INT32)
        if len(totals) != 2:
            raise ValueError(f"totals must have a number for each of the two teams, not {len(totals)}")
        checked = [whole_number("a total", total, -MAX_TOTAL, MAX_TOTAL) for total in totals]
        state = StateStruct()
        check(hf_deal(state, settings, card_numbers(cards), len(cards), number, *checked))
        self._rules, self._state = rules, state

    @classmethod
    def sample(cls, view: View, *, seed: int = 0, known: Known | None = None) -> Round:
        """Return a round that agrees with a view, with its hidden cards dealt at random.

        `known` gives, by seat, cards that are known to be in that seat's hand.
        """
        state = StateStruct()
        check(hf_sample(sampler_struct(view, known), hf_rng_new(seed_number(seed), 0), state))
        return cls._of(view.rules, state)

    @classmethod
    def _of(cls, rules: Rules, state: StateStruct) -> Round:
        made = cls.__new__(cls)
        made._rules, made._state = rules, state
        return made

    def clone(self) -> Round:
        """Return a copy that plays on by itself."""
        return self._of(self._rules, StateStruct.from_buffer_copy(self._state))

    __copy__ = clone

    @property
    def legal(self) -> tuple[Action, ...]:
        """The legal actions of the seat `to_act`, in the order of `ACTIONS`."""
        legal = self._state.legal
        return _actions_in(legal.low | legal.high << 64)

    def apply(self, action: Action | str) -> None:
        """Play an action for the seat `to_act`. An illegal one raises an error, and changes nothing."""
        if type(action) is not Action:
            action = Action(action)
        if hf_apply(self._state, action.number):
            raise refusal(self.view(), action)

    def effect(self, action: Action | str) -> Effect:
        """Return the cards that a legal action would move. An illegal one raises `IllegalActionError`."""
        return self.view().effect(action)

    def why_not(self, action: Action | str) -> str | None:
        """Return the rule that an action would break, in plain words, or None if the action is legal."""
        return self.view().why_not(action)

    def choose(self, policy: Policy = "quick", *, seed: int = 0) -> Action:
        """Return the action that a built-in policy would play. Only "random" uses the seed."""
        settings = policy_number(policy), hf_rng_new(seed_number(seed), 0)
        evaluator = evaluator_for(policy)
        number: int = (
            hf_expert_action(evaluator, self._state)
            if evaluator
            else hf_policy_action(self._state, *settings)
        )
        if number == NONE:
            raise ValueError("the round is over, so there is no action to choose")
        return ACTIONS[number]

    def play_out(self, policy: Policy = "quick", *, seed: int = 0) -> int:
        """Finish the round with a built-in policy in every seat. Return the number of actions played."""
        settings = policy_number(policy), hf_rng_new(seed_number(seed), 0)
        if not (evaluator := evaluator_for(policy)):
            return int(hf_play_out(self._state, *settings))
        played = 0
        while not hf_apply(self._state, hf_expert_action(evaluator, self._state)):
            played += 1
        return played

    def view(self, seat: int | None = None) -> View:
        """Return all that a seat can see: by default the seat `to_act`."""
        return view_of(self._state, self._rules, self.to_act if seat is None else self._seat(seat))

    def hand(self, seat: int) -> Cards:
        return Cards(spell(self._state.hands[self._seat(seat)].count))

    def back_hand(self, seat: int) -> Cards:
        """Return a seat's back hand, which is empty once it has been picked up."""
        return Cards(spell(self._state.backs[self._seat(seat)].count))

    def _seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self._rules.players - 1)

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def round(self) -> int:
        """The number of this round, from 0."""
        return int(self._state.round)

    @property
    def turn(self) -> int:
        """The seat whose turn it is. While a question is open, its partner acts."""
        return int(self._state.turn)

    @property
    def to_act(self) -> int:
        """The seat that must choose an action."""
        return int(hf_to_act(self._state))

    @property
    def phase(self) -> Phase:
        return PHASES[int(self._state.phase)]

    @property
    def is_over(self) -> bool:
        return self.phase is Phase.OVER

    @property
    def went_out(self) -> int | None:
        return None if self._state.went_out == NONE else int(self._state.went_out)

    @property
    def scores(self) -> tuple[int, int]:
        """What each team scores in this round, or would score if it ended now."""
        return hf_score(self._state, 0), hf_score(self._state, 1)

    @property
    def itemised_scores(self) -> tuple[Score, Score]:
        """The parts of `scores`."""
        return self._itemise(0), self._itemise(1)

    def _itemise(self, team: int) -> Score:
        parts = hf_itemised_score(self._state, team)
        return Score(**{field[0]: getattr(parts, field[0]) for field in parts._fields_})

    @property
    def teams(self) -> tuple[Team, Team]:
        return self.view().teams

    @property
    def pile(self) -> tuple[Card, ...]:
        """The discard pile. The top card is last."""
        return _cards(self._state.pile_order[: self._state.pile.size])

    @property
    def stock(self) -> tuple[Card, ...]:
        """The stock. The top card is first."""
        return _cards(reversed(self._state.stock[: self.stock_size]))

    @property
    def stock_size(self) -> int:
        return int(self._state.stock_size)

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """The size of each seat's hand, without back hands that still lie face down."""
        return self.view().hand_sizes

    @property
    def has_back_hand(self) -> tuple[bool, ...]:
        """For each seat, whether its back hand is still to be picked up."""
        return self.view().has_back_hand

    @property
    def due(self) -> Cards:
        """The other cards of a take, which join the hand once the opening is complete."""
        return self.view().due

    @property
    def question(self) -> Card | None:
        """The rank just asked about, while the partner has to answer."""
        return self.view().question

    @property
    def asked(self) -> tuple[Card, ...]:
        """The ranks asked about in this turn."""
        return self.view().asked

    @property
    def refused(self) -> tuple[Card, ...]:
        """The ranks to which the partner said no in this turn."""
        return self.view().refused

    def __repr__(self) -> str:
        state = "over" if self.is_over else f"seat {self.to_act} to {self.phase}"
        return f"<native Round {self.round}: {state}, {self.stock_size} in the stock>"


def _cards(numbers: Iterable[int]) -> tuple[Card, ...]:
    return as_cards("".join(ORDER[number] for number in numbers))


@lru_cache(maxsize=1 << 12)
def _actions_in(bits: int) -> tuple[Action, ...]:
    actions = []
    while bits:
        lowest = bits & -bits
        actions.append(ACTIONS[lowest.bit_length() - 1])
        bits ^= lowest
    return tuple(actions)
