"""This module plays a whole game: its rounds, its totals, and the events for each seat."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from ._actions import ACTIONS, DRAW, RED, TAKE, Action
from ._arguments import check_rules
from ._cards import as_cards
from ._deck import shuffled_deck
from ._events import BackHandPickedUp, Event, GameResult, Played, RoundEnded, RoundStarted
from ._record import Forfeit, Record, RoundRecord, winning_team
from ._round import Round
from ._rules import PARTNERS, Rules
from ._view import View


@cache
def _played(seat: int, action: Action, drawn: str = "") -> Played:
    """Return a shared `Played` event. Events are immutable, and only about 1,300 different ones exist."""
    return Played(seat, action, as_cards(drawn))


@cache
def _public_plays(seat: int) -> list[Played]:
    """Return the events of a seat's actions as everyone sees them, by the action's number."""
    return [_played(seat, action) for action in ACTIONS]


class Game:
    """A game plays one round after another. `decks` has a deck for each round."""

    def __init__(self, rules: Rules, decks: Sequence[str]) -> None:
        check_rules(rules)
        if len(decks) < rules.rounds:
            raise ValueError(f"{rules.rounds} rounds need as many decks, not {len(decks)}")
        self.rules = rules
        self.totals = (0, 0)
        """By team, over the finished rounds."""
        self.is_over = False
        self._decks = decks
        self._finished: list[RoundRecord] = []
        self._forfeit: Forfeit | None = None
        self._events: list[Event] = []  # as everyone sees them
        # By seat: how many events it has received, and its private versions of the later ones, by position.
        self._told = [0] * rules.players
        self._secrets: list[list[tuple[int, Event]]] = [[] for _ in range(rules.players)]
        self._deal()

    @classmethod
    def from_seed(cls, seed: str, rules: Rules = PARTNERS, *, pairing: str = "0-1", deal: int = 0) -> Game:
        """Return the game that a run with this seed deals."""
        check_rules(rules)
        rounds = range(rules.rounds)
        return cls(rules, [shuffled_deck(rules, seed, pairing=pairing, deal=deal, round=r) for r in rounds])

    @property
    def to_act(self) -> int:
        return self.round.to_act

    @property
    def legal(self) -> tuple[Action, ...]:
        return () if self.is_over else self.round.legal

    def view(self, seat: int | None = None) -> View:
        """Return what a seat can see. The default is the seat that is to act."""
        return View._of(self.round, seat)

    def news(self, seat: int) -> list[Event]:
        """Return the events since the last call for this seat, with only the cards that it may see."""
        told, secrets = self._told[seat], self._secrets[seat]
        events = self._events[told:]
        self._told[seat] = len(self._events)
        while secrets:
            position, event = secrets.pop()
            events[position - told] = event
        return events

    def apply(self, action: Action | str) -> None:
        """Play an action for the seat `to_act`. When it ends a round, the next one is dealt."""
        if self._forfeit:
            raise ValueError("the game has been forfeited")
        if type(action) is not Action:
            action = Action(action)
        now = self.round
        seat = now.turn ^ 2 if now.question else now.turn
        stock, pile, had_back_hand = now._stock, now._pile, now._backs[seat]
        now.apply(action)
        self._actions.append(action)

        events = self._events
        if action is DRAW:
            self._secrets[seat].append((len(events), _played(seat, action, stock[:2])))
        elif action is RED and len(now._stock) < len(stock):
            self._secrets[seat].append((len(events), _played(seat, action, stock[0])))
        if action is TAKE:
            events.append(Played(seat, action, as_cards(pile[len(now._pile) :])))
        else:
            events.append(_public_plays(seat)[action.number])
        if had_back_hand and not now._backs[seat]:
            self._secrets[seat].append((len(events), BackHandPickedUp(seat, tuple(now.hand(seat)))))
            events.append(BackHandPickedUp(seat))
        if not now.legal:
            self._end_round()

    def forfeit(self, forfeit: Forfeit) -> None:
        """End the game here. That seat's team loses."""
        if self.is_over:
            raise ValueError("the game is over")
        self._forfeit = forfeit
        self.is_over = True

    @property
    def result(self) -> GameResult:
        """Return the result if the game is over, or else the standing so far."""
        return GameResult(self.totals, winning_team(self.totals, self._forfeit), self._forfeit)

    def record(self) -> Record:
        """Return the record of the game so far. It can be replayed even if the game is not over."""
        rounds = list(self._finished)
        if not self.round.is_over:
            rounds.append(RoundRecord(self._decks[self.round.round], tuple(self._actions)))
        return Record(rules=self.rules, rounds=tuple(rounds), totals=self.totals, forfeit=self._forfeit)

    def _deal(self) -> None:
        number = len(self._finished)
        self.round = Round(self.rules, self._decks[number], round=number, totals=self.totals)
        """The round in play, or the last one."""
        self._actions: list[Action] = []
        for seat, secrets in enumerate(self._secrets):
            secrets.append((len(self._events), RoundStarted(number, tuple(self.round.hand(seat)))))
        self._events.append(RoundStarted(number))

    def _end_round(self) -> None:
        scores = self.round.scores
        self.totals = (self.totals[0] + scores[0], self.totals[1] + scores[1])
        self._finished.append(RoundRecord(self._decks[self.round.round], tuple(self._actions), scores))
        self._events.append(RoundEnded(self.round.round, scores, self.round.went_out))
        if len(self._finished) == self.rules.rounds:
            self.is_over = True
        else:
            self._deal()
