"""This module walks through a record one action at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

from ._actions import Action
from ._cards import Card, as_cards
from ._effect import Effect
from ._events import Event
from ._game import Game
from ._record import Record
from ._replay import replay
from ._round import Round
from ._view import View


@dataclass(frozen=True, slots=True)
class Step:
    """A step is one action of a game, with the round before and after it.

    Both are copies that you may keep.
    """

    number: int
    """The step at which `handfoot replay --step` and `position` show `before`."""
    seat: int
    action: Action
    before: Round
    after: Round
    """If the action ended a round, this is that finished round, not the next deal."""

    @property
    def view(self) -> View:
        """Return what the seat could see when it chose the action."""
        return self.before.view(self.seat)

    @property
    def effect(self) -> Effect:
        """Return the cards that the action moved."""
        return self.before.effect(self.action)

    @property
    def drawn(self) -> tuple[Card, ...]:
        """Return the cards that the seat got from the stock: a draw, or a red three's replacement."""
        return as_cards(self.before._stock[: self.before.stock_size - self.after.stock_size])

    @property
    def picked_up_back_hand(self) -> bool:
        """Return whether the action emptied the seat's front hand, so that it picked up its back hand."""
        return self.before._backs != self.after._backs


def steps(record: Record) -> Iterator[Step]:
    """Yield a `Step` for each action of the game, in order.

    The record is checked on the way, and `RecordError` is raised where it breaks the rules.
    """
    pending: tuple[int, int, Action, Round] | None = None
    for number, (state, action) in enumerate(replay(record)):
        if pending:
            yield Step(*pending, state.clone())
        pending = (number, state.to_act, action, state.clone()) if action else None


def play_step(game: Game, number: int, action: Action) -> Step:
    """Play an action in a game that is in progress, and return it as the step with this number."""
    state, before = game.round, game.round.clone()
    game.apply(action)
    return Step(number, before.to_act, action, before, state.clone())


def decks_for_replay(record: Record) -> list[str]:
    """Return a deck for every round, as `Game` needs. Rounds that were not reached repeat the last deck."""
    decks = [each.deck for each in record.rounds]
    return decks + decks[-1:] * (record.rules.rounds - len(decks))


def position_at(record: Record, number: int) -> tuple[Round, Action | None]:
    """Return the round at a step, and the action played there. Past the end, it is the last position."""
    for index, (state, action) in enumerate(replay(record)):
        if index == number:
            return state, action
    return state, None


def events_until(record: Record, number: int, seat: int) -> list[Event]:
    """Return all that a seat had been told when the game reached a step."""
    game, next_deal_is_early = Game(record.rules, decks_for_replay(record)), False
    for step in steps(record):
        if step.number >= number:
            break
        game.apply(step.action)
        # `Game` deals the next round at once, but that deal is a step of its own.
        next_deal_is_early = step.after.is_over and not game.is_over and number == step.number + 1
    events = game.news(seat)
    return events[:-1] if next_deal_is_early else events
