"""This module defines a view: what one seat can see."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Mapping, Sequence

from . import _round  # the two modules name each other's class
from ._actions import ACTIONS, Action, Kind
from ._arguments import check_rules
from ._cards import CARD, COUNTS_IN_A_DECK, NATURALS, Card, Cards, counts_of, parse_cards
from ._counts import ALL_KINDS, BIT, HIDDEN, ONE, ONE_HIDDEN, SIZE_SHIFT, pack, spell
from ._legal import ONLY_RED, after_drawing, may_ask, may_follow
from ._phase import Phase
from ._refusal import refusal
from ._rules import PARTNERS, Rules
from ._selection import ways_to_lay
from ._state import State
from ._team import Team

_LAID = {Kind.TAKE: 2, Kind.MELD: 3, Kind.ADD: 1}
_CARDS_LAID = {action: _LAID[action.kind] for action in ACTIONS if action.kind in _LAID}
_SEEN, _SIZE = ONE_HIDDEN - 1, -ONE_HIDDEN  # the two parts of a count vector
_PHASES = {str(phase): phase for phase in Phase}
_ANSWER = Phase.ANSWER  # looking up an enum's member is slow
_NOTHING_LAID = (Team(), Team())
_new = object.__new__
_MAX_DEALS = 20_000  # a sample on this seat's own turn always takes one


class View(State):
    """A view is all that one seat can see of a round.

    It is a copy, so nothing done to it changes the game. `legal` is empty unless this seat is to act.

    To set up a position, give what matters and leave the rest:
    `View(hand="KKK29", pile="7Q", teams=(Team(["AAA"]), Team()))`.
    """

    __slots__ = ("_own_teams", "seat")

    seat: int
    _own_teams: list[Team | None]  # copies, made on first use, because the game's teams must not reach a bot

    def __init__(
        self,
        *,
        hand: Iterable[str],
        rules: Rules = PARTNERS,
        seat: int = 0,
        round: int = 0,
        phase: Phase | str = Phase.PLAY,
        turn: int | None = None,
        teams: tuple[Team, Team] | None = None,
        pile: Iterable[str] = "",
        hand_sizes: Sequence[int] | None = None,
        has_back_hand: Sequence[bool] | None = None,
        stock_size: int | None = None,
        due: Iterable[str] = "",
        asked: Iterable[str] = "",
        refused: Iterable[str] = "",
        question: str | None = None,
    ) -> None:
        """Set up a position.

        By default this seat has drawn, the others hold full hands, and the rest is in the stock.
        """
        check_rules(rules)
        players = rules.players
        sizes = hand_sizes or [rules.hand_size] * players
        backs = has_back_hand or [True] * players
        if not (0 <= seat < players and 0 <= (turn or 0) < players and len(sizes) == len(backs) == players):
            raise _no_such_seat(rules)
        if question and (not may_ask(rules) or question not in NATURALS):
            raise ValueError(
                "a question needs four players and rules with asking, and is about a natural rank"
            )
        self.rules = rules
        self.seat = seat
        self.round = round
        self.question = CARD[question] if question else None
        self.phase = _ANSWER if question else _PHASES.get(phase) or Phase(phase)
        if self.phase is _ANSWER and not question:
            raise ValueError("to set up an answer, give the rank asked about as `question`")
        self.turn = turn if turn is not None else seat ^ 2 if question else seat
        first, second = teams or _NOTHING_LAID
        self._teams = first._under(rules, round), second._under(rules, round)
        self._own_teams = [None, None]
        self.went_out = None
        self._hands = [size << SIZE_SHIFT for size in sizes]
        self._hands[seat] = counts_of(hand)
        face_down = rules.hand_size << SIZE_SHIFT
        self._backs = [face_down if back else 0 for back in backs]
        self._pile = parse_cards(pile)
        self._due = counts_of(due) if due else 0
        self._refused = _mask(refused) if refused else 0
        self._asked = (_mask(asked) if asked else 0) | self._refused | (BIT[question] if question else 0)
        if stock_size is None:
            stock_size = len(self.unseen) - self._in_hidden_hands()
        if stock_size < 0 or min(sizes) < 0:
            raise ValueError("the stock or a hand would have a negative number of cards: check the sizes")
        if not stock_size and self.phase is Phase.DRAW:
            raise ValueError("no turn starts with an empty stock")
        self._stock = HIDDEN * stock_size
        self._list_own_legal()

    @classmethod
    def _of(cls, state: State, seat: int | None) -> View:
        to_act = state.turn ^ 2 if state.question else state.turn
        if seat is None:
            seat = to_act
        elif not 0 <= seat < len(state._hands):
            raise _no_such_seat(state.rules)
        # This is `_copy_as` with the hidden cards left out. A game makes a view for every question.
        view = _new(cls)
        view.seat = seat
        view.rules = state.rules
        view.round = state.round
        view.turn = state.turn
        view.phase = state.phase
        view.question = state.question
        view.legal = state.legal if seat == to_act else ()
        view.went_out = state.went_out
        view._teams = state._teams
        view._own_teams = [None, None]
        view._hands = hands = [hand & _SIZE for hand in state._hands]
        hands[seat] = state._hands[seat]
        view._backs = [back & _SIZE for back in state._backs]
        view._pile = state._pile
        view._stock = HIDDEN * len(state._stock)
        view._due = state._due
        view._asked = state._asked
        view._refused = state._refused
        return view

    def _list_own_legal(self) -> None:
        if self.seat != (self.turn ^ 2 if self.question else self.turn):
            self.legal = ()
            return
        self._list_legal()
        if not self.legal and not self.is_over:
            cause = (
                f"the team has melded {self.us.points} points, and cannot reach its {self.us.threshold}"
                if self.us.points and not self.us.opened
                else "the hand has no card that it may play"
            )
            raise ValueError(f"no game reaches this position, in which nothing is legal: {cause}")

    @property
    def teams(self) -> tuple[Team, Team]:
        """Return both teams. Seat `s` is in `teams[s % 2]`."""
        return self._own_teams[0] or self._copy_team(0), self._own_teams[1] or self._copy_team(1)

    def _copy_team(self, side: int) -> Team:
        team = self._own_teams[side] = self._teams[side]._copy()
        return team

    @property
    def hand(self) -> Cards:
        return Cards._of(self._hands[self.seat])

    @property
    def us(self) -> Team:
        return self._own_teams[self.seat & 1] or self._copy_team(self.seat & 1)

    @property
    def them(self) -> Team:
        return self._own_teams[~self.seat & 1] or self._copy_team(~self.seat & 1)

    @property
    def unseen(self) -> Cards:
        """Return the cards in the stock, the back hands and the other seats' hands."""
        seen = self._hands[self.seat] + self._due + pack(self._pile)
        for team in self._teams:
            seen += team.red_threes * ONE["R"]
            seen += sum([meld._counts for meld in (*team.canastas, *team._melds.values())])
        return Cards._of(_without(self.rules.decks * COUNTS_IN_A_DECK, seen, "the decks hold"))

    def after(self, action: Action | str) -> View | None:
        """Return the view after a legal action, or None if this seat cannot continue directly.

        That is after a draw, a back-hand pickup, `ask`, `yes`, `no`, a discard, going out, or a `red`
        that draws a replacement.
        """
        if type(action) is not Action:
            action = Action(action)
        if not may_follow(action, self.rules):
            if action not in self.legal:
                raise refusal(self, action)
            return None
        view = self._played(action)
        return view if view._hands[self.seat] & _SEEN else None

    def ways_to_lay(self, cards: Iterable[str], onto: str | None = None) -> list[tuple[Action, ...]]:
        """Return the ways to lay exactly these cards, each as legal actions with a different result.

        Wilds go with the rank `onto`, or else with the selected naturals, or else on any open meld. At most
        20 ways are listed. A way stops early where a red three must be laid and replaced. If there is no
        way, `IllegalActionError` says why.
        """
        return ways_to_lay(self, Cards(cards), Card(onto) if onto else None)

    def _played(self, action: Action) -> View:
        view = self._copy_as(View)
        view.seat, view._own_teams = self.seat, [None, None]
        view._apply(action)
        return view

    def sample(
        self, rng: random.Random | None = None, known: Mapping[int, Iterable[str]] | None = None
    ) -> _round.Round:
        """Return a round that agrees with this view, with the hidden cards dealt at random.

        `known` gives, by seat, cards that you know to be in another seat's hand.
        """
        placed = {seat: counts_of(cards) for seat, cards in (known or {}).items()}
        for seat, counts in placed.items():
            if not 0 <= seat < self.rules.players:
                raise _no_such_seat(self.rules)
            if seat == self.seat or counts >> SIZE_SHIFT > self._hands[seat] >> SIZE_SHIFT:
                raise ValueError(f"seat {seat} has no room for {counts >> SIZE_SHIFT} hidden cards")
        unseen = self.unseen
        if len(unseen) < self._in_hidden_hands() + len(self._stock):
            raise ValueError("this view has more hidden cards than the decks hold")
        cards = list(spell(_without(unseen._counts, sum(placed.values()), "are unseen")))
        for _ in range(_MAX_DEALS):
            (rng or random).shuffle(cards)
            sample = self._dealt(cards.copy(), placed)
            if _turn_is_possible(sample):
                return sample
        raise ValueError(f"found no hand for seat {self.turn} that explains its turn so far")

    def _dealt(self, cards: list[str], placed: Mapping[int, int]) -> _round.Round:
        """Return a round with `placed` in the other hands, and `cards` in the remaining hidden places."""

        def deal(count: int) -> str:
            dealt = "".join(cards[:count])
            del cards[:count]
            return dealt

        sample = self._copy_as(_round.Round)
        sample._teams = self._teams[0]._copy(), self._teams[1]._copy()
        for seat in range(self.rules.players):
            if seat != self.seat:
                counts = placed.get(seat, 0)
                sample._hands[seat] = counts + pack(
                    deal((self._hands[seat] >> SIZE_SHIFT) - (counts >> SIZE_SHIFT))
                )
            sample._backs[seat] = pack(deal(self._backs[seat] >> SIZE_SHIFT))
        sample._stock = deal(len(self._stock))
        sample._list_legal()
        return sample

    def _in_hidden_hands(self) -> int:
        return (sum(self._hands) + sum(self._backs) - self._hands[self.seat]) >> SIZE_SHIFT

    def _arguments(self) -> dict[str, object]:
        return {
            "hand": str(self.hand),
            "rules": self.rules,
            "seat": self.seat,
            "round": self.round,
            "phase": str(self.phase),
            "turn": self.turn,
            "teams": self._teams,
            "pile": self._pile,
            "hand_sizes": self.hand_sizes,
            "has_back_hand": self.has_back_hand,
            "stock_size": self.stock_size,
            "due": str(self.due),
            "asked": "".join(self.asked),
            "refused": "".join(self.refused),
            "question": self.question and str(self.question),
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._arguments() == other._arguments()

    def __hash__(self) -> int:
        return hash(tuple(self._arguments().values()))

    def __repr__(self) -> str:
        """Return Python code that builds this view again."""
        return f"View({', '.join(f'{name}={value!r}' for name, value in self._arguments().items())})"


def find_early_stop(state: _round.Round, actions: Sequence[Action]) -> Action | None:
    """Return the first of these actions after which an answer must end, as `View.after` defines it.

    The search ends with None at an illegal action. `state` is not changed.
    """
    held = state._hands[state.to_act] >> SIZE_SHIFT
    if sum([_CARDS_LAID.get(action, math.inf) for action in actions]) < held:
        return None  # the usual case: they only lay cards, and leave some in the hand
    trial = state.clone()
    for action in actions:
        if action not in trial.legal:
            return None
        trial.apply(action)
        if not may_follow(action, state.rules) or trial.is_over or trial._backs != state._backs:
            return action
    return None


def _turn_is_possible(sample: _round.Round) -> bool:
    """Return whether a sample explains the turn so far.

    A seat that has asked must hold a seventh card, and one that has begun to lay must be able to end its
    turn.
    """
    seat, team = sample.turn, sample.teams[sample.turn & 1]
    if sample.question:
        hand, meld = sample.hand(seat), team.melds.get(sample.question)
        return sample.question in hand or (hand.wilds > 0 and (not meld or meld.takes_wild))
    if sample.legal == ONLY_RED:  # its replacement may be of no use
        return bool(after_drawing(sample._hands[seat], team, 0, 0, not sample._backs[seat], "", sample.rules))
    return bool(sample.legal) or sample.is_over


def _no_such_seat(rules: Rules) -> ValueError:
    return ValueError(f"these rules have {rules.players} seats, numbered from 0")


def _mask(ranks: Iterable[str]) -> int:
    return sum(BIT[rank] for rank in set(parse_cards(ranks)))


def _without(counts: int, removed: int, than: str) -> int:
    """Subtract one count vector from another. `than` completes the error message for too many cards."""
    if (counts - removed) & ALL_KINDS or removed > counts:  # a byte has borrowed from its neighbour
        raise ValueError(f"there are more cards of a kind here than {than}")
    return counts - removed
