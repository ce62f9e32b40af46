"""The cards that other seats are known to hold, because they took them with a pile."""

from collections import Counter, defaultdict

from handfoot import Card, Event, Kind, Played, RoundStarted


class Memory:
    def __init__(self) -> None:
        self._held: defaultdict[int, Counter[Card]] = defaultdict(Counter)

    def observe(self, event: Event) -> None:
        if isinstance(event, RoundStarted):
            self._held.clear()
        elif isinstance(event, Played):
            # A card that leaves a hand may have been a known one. Counters never go below nothing.
            self._held[event.seat] -= Counter(_leaving_the_hand(event))
            if event.action.kind is Kind.TAKE:
                self._held[event.seat].update(event.cards[:-1])

    def known_to(self, seat: int) -> dict[int, str]:
        """By seat, without that seat's own hand: the argument `known` of `View.sample`."""
        return {other: "".join(cards.elements()) for other, cards in self._held.items() if other != seat}


def _leaving_the_hand(event: Played) -> list[Card]:
    action = event.action
    if action.kind is Kind.TAKE:
        return [event.cards[-1]] * 2
    if action.kind is Kind.RED:
        return [Card.RED_THREE]
    if not action.card or action.kind is Kind.ASK:
        return []
    one_card = [action.wild or action.card]
    return [action.card, action.card, *one_card] if action.kind is Kind.MELD else one_card
