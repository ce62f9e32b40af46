"""This module tracks the cards that other seats are known to hold."""

from collections import Counter, defaultdict

from ._actions import Kind, cards_played
from ._cards import Card
from ._events import Event, Played, RoundStarted


class KnownCards:
    """This remembers the cards that each seat took with a pile and has not played since.

    Pass it every event of one game, as `Bot.on_event` gets them. It starts afresh with each round.
    """

    def __init__(self) -> None:
        self._held: defaultdict[int, Counter[Card]] = defaultdict(Counter)

    def observe(self, event: Event) -> None:
        """Update the known cards with the next event of the game."""
        if isinstance(event, RoundStarted):
            self._held.clear()
        elif isinstance(event, Played):
            held = self._held[event.seat]
            for card in cards_played(event.action, event.cards):  # any of them may have been a known one
                if held[card]:
                    held[card] -= 1
            if event.action.kind is Kind.TAKE:
                held.update(event.cards[:-1])

    def known_to(self, seat: int) -> dict[int, str]:
        """Return the known cards of every seat but this one, as `View.sample` and `rollouts` take them."""
        return {other: "".join(cards.elements()) for other, cards in self._held.items() if other != seat}
