"""This module defines cards, and unordered collections of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import StrEnum
from operator import mul
from typing import Final

from ._counts import ORDER, SHIFT, SIZE_SHIFT, pack, spell, unpack

POINTS: Final = dict(zip(ORDER, (5, 5, 5, 5, 10, 10, 10, 10, 10, 10, 20, 20, 50, 100, 5), strict=True))
ONE_DECK: Final = "".join(card * (2 if card in "XRB" else 4) for card in ORDER)
COUNTS_IN_A_DECK: Final = pack(ONE_DECK)
_MAX_OF_A_KIND: Final = 127  # one more would reach the bit that masks use


class Card(StrEnum):
    """A card is its one character, so `Card("K") == "K"`. Suits play no part."""

    FOUR = "4"
    FIVE = "5"
    SIX = "6"
    SEVEN = "7"
    EIGHT = "8"
    NINE = "9"
    TEN = "T"
    JACK = "J"
    QUEEN = "Q"
    KING = "K"
    ACE = "A"
    TWO = "2"
    JOKER = "X"
    RED_THREE = "R"
    BLACK_THREE = "B"

    number: int
    """The position in the order above, from 0 to 14."""
    points: int
    """House rules can change what a three costs: see `Rules.points`."""
    is_natural: bool
    is_wild: bool

    def __init__(self, text: str) -> None:
        self.number = ORDER.index(text)
        self.points = POINTS[text]
        self.is_natural = self.number < ORDER.index("2")
        self.is_wild = text in "2X"

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and hasattr(self, name):  # every game in the process shares this object
            raise AttributeError("a Card cannot be changed")
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError("a Card cannot be changed")

    def __repr__(self) -> str:
        return f"Card({self.value!r})"


CARD: Final[dict[str, Card]] = {card.value: card for card in Card}
NATURALS: Final = tuple(card for card in Card if card.is_natural)
WILDS: Final = (Card.TWO, Card.JOKER)


def parse_cards(cards: Iterable[str]) -> str:
    """Return the cards as one string, in their order. Spaces between them are allowed."""
    text = (cards if type(cards) is str else "".join(cards)).replace(" ", "")
    if unknown := text.strip(ORDER):
        raise ValueError(f"{unknown[0]!r} is not a card; the cards are {' '.join(ORDER)}")
    return text


def parse_deck(deck: Iterable[str], decks: int) -> str:
    """Return a round's deck as one string. Raise `ValueError` unless it is that many complete decks."""
    cards = parse_cards(deck)
    if list(map(cards.count, ORDER)) != [decks * count for count in unpack(COUNTS_IN_A_DECK)]:
        raise ValueError(f"these {len(cards)} cards are not {decks} whole decks of 54")
    return cards


def as_cards(text: str) -> tuple[Card, ...]:
    return tuple(map(CARD.__getitem__, text))


def points_of(counts: int) -> int:
    """Return the total points of the cards in a packed count vector."""
    return sum(map(mul, unpack(counts), POINTS.values()))


class Cards:
    """This is an immutable, unordered collection of cards, such as a hand: `Cards("KK2B")["K"] == 2`."""

    __slots__ = ("_counts",)

    def __init__(self, cards: Iterable[str] = "") -> None:
        self._counts = counts_of(cards)

    @classmethod
    def _of(cls, counts: int) -> Cards:
        cards = cls.__new__(cls)
        cards._counts = counts
        return cards

    def __getitem__(self, card: str) -> int:
        return self._counts >> SHIFT[card] & 0xFF

    def __contains__(self, card: object) -> bool:
        return isinstance(card, str) and card in SHIFT and self[card] > 0

    def __len__(self) -> int:
        return self._counts >> SIZE_SHIFT

    def __iter__(self) -> Iterator[Card]:
        return map(CARD.__getitem__, spell(self._counts))

    @property
    def counts(self) -> tuple[int, ...]:
        """Return how many there are of each card, indexed by `Card.number`."""
        return tuple(unpack(self._counts))

    @property
    def wilds(self) -> int:
        return self["2"] + self["X"]

    @property
    def points(self) -> int:
        return points_of(self._counts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cards) and self._counts == other._counts

    def __hash__(self) -> int:
        return hash(self._counts)

    def __str__(self) -> str:
        return spell(self._counts)

    def __repr__(self) -> str:
        return f"Cards({str(self)!r})"


def counts_of(cards: Iterable[str]) -> int:
    """Return the cards as a packed count vector."""
    if isinstance(cards, Cards):
        return cards._counts
    text = parse_cards(cards)
    if len(text) > _MAX_OF_A_KIND and max(map(text.count, ORDER)) > _MAX_OF_A_KIND:
        raise ValueError(f"there can be at most {_MAX_OF_A_KIND} cards of a kind")
    return pack(text)
