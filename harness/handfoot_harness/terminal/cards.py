"""Cards in a terminal. They keep their letters, so nothing depends on colour."""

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
_LONGEST_RUN: Final = 3


def face(card: Card) -> str:
    return _FACES.get(card, _FACE)


def row(cards: Iterable[str]) -> Text:
    """Cards that touch, as in a meld."""
    return Text.assemble(*((card, face(Card(card))) for card in cards))


def fan(hand: Cards, width: int, new: Iterable[Card] = ()) -> Text:
    """A hand by rank, with `new` cards lit. If it is too wide, five kings become K×5."""
    lit = list(new)
    runs = [(card, len(list(run))) for card, run in groupby(hand)]
    squeeze = len(hand) + len(runs) - 1 > width
    groups = []
    for card, count in runs:
        if squeeze and count > _LONGEST_RUN:
            groups.append(Text(f"{card}×{count}", _NEW if card in lit else face(card)))
        else:
            fresh = min(lit.count(card), count)
            groups.append(Text.assemble((card * (count - fresh), face(card)), (card * fresh, _NEW)))
    return Text(" ").join(groups)
