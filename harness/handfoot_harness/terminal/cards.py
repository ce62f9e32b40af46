"""This module draws cards in a terminal. They keep their letters, so nothing depends on colour."""

from collections.abc import Iterable
from itertools import groupby
from typing import Final

from rich.text import Text

from handfoot import Card, Cards

_FACE: Final = "color(16) on color(255)"
_FACES: Final = {
    Card.TWO: "bold color(91) on color(225)",
    Card.JOKER: "bold color(91) on color(225)",
    Card.RED_THREE: "bold color(160) on color(255)",
}
_NEW: Final = "bold color(16) on color(228)"
_MAX_REPEATS: Final = 3


def face(card: Card) -> str:
    """Return the style in which a card is drawn."""
    return _FACES.get(card, _FACE)


def row(cards: Iterable[str]) -> Text:
    """Draw cards without gaps between them, as in a meld."""
    return Text.assemble(*((card, face(Card(card))) for card in cards))


def grouped_hand(hand: Cards, width: int, new: Iterable[Card] = ()) -> Text:
    """Draw a hand grouped by rank, with `new` cards highlighted. If it is too wide, KKKKK becomes K×5."""
    highlighted = list(new)
    runs = [(card, len(list(run))) for card, run in groupby(hand)]
    squeeze = len(hand) + len(runs) - 1 > width
    groups = []
    for card, count in runs:
        if squeeze and count > _MAX_REPEATS:
            groups.append(Text(f"{card}×{count}", _NEW if card in highlighted else face(card)))
        else:
            fresh = min(highlighted.count(card), count)
            groups.append(Text.assemble((card * (count - fresh), face(card)), (card * fresh, _NEW)))
    return Text(" ").join(groups)
