"""This module walks through a game, and yields each decision with what its seat knew at the time."""

import zlib
from collections.abc import Container, Iterator
from dataclasses import dataclass

from handfoot import Action, Event, Game, KnownCards, Record, View
from handfoot.internal import decks_for_replay
from handfoot_harness.reviews.pricing.plans import Known


@dataclass(frozen=True, slots=True)
class Decision:
    """One action of a game, with what its seat knew. Forced actions are included."""

    step: int
    """The step at which `handfoot replay --step` shows the position before the action."""
    view: View
    played: Action
    known: Known
    events: tuple[Event, ...]
    """The events that the seat has received since its previous decision."""
    seed: int
    """A seed for sampling hidden cards. It depends only on the deck and the step."""


def decisions(record: Record, seats: Container[int]) -> Iterator[Decision]:
    """Yield the decisions of these seats, in order. The record must follow the rules."""
    game = Game(record.rules, decks_for_replay(record))
    trackers = [KnownCards() for _ in range(record.rules.players)]
    step = 0
    for played_round in record.rounds:
        deck_seed = zlib.crc32(played_round.deck.encode()) << 24
        for action in played_round.actions:
            seat = game.to_act
            if seat in seats:
                events = tuple(game.news(seat))
                for event in events:
                    trackers[seat].observe(event)
                known = {other: cards for other, cards in trackers[seat].known_to(seat).items() if cards}
                yield Decision(step, game.view(), action, known, events, deck_seed + step)
            game.apply(action)
            step += 1
        step += 1  # the next deal is a step too


def decision_at(record: Record, step: int, seat: int) -> Decision:
    """Return the decision that a seat made at a step."""
    return next(each for each in decisions(record, [seat]) if each.step == step)
