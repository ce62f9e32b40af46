"""Count vectors, packed into one integer.

Byte `i` counts the cards of kind `i`, and the bits above the fifteenth byte count all the cards. So
hands are added and subtracted as numbers, cost nothing to copy, and one addition finds every kind of
which a hand holds at least `n`. A card that a seat cannot see counts toward the size alone.

A *mask* is a set of kinds: the top bit of each one's byte.
"""

from collections.abc import Iterable
from typing import Final

ORDER: Final = "456789TJQKA2XRB"
HIDDEN: Final = "?"

SIZE_SHIFT: Final = 8 * len(ORDER)
ONE_HIDDEN: Final = 1 << SIZE_SHIFT
SHIFT: Final = {card: 8 * i for i, card in enumerate(ORDER)}
ONE: Final = {card: (1 << shift) + ONE_HIDDEN for card, shift in SHIFT.items()} | {HIDDEN: ONE_HIDDEN}

BIT: Final = {card: 0x80 << shift for card, shift in SHIFT.items()}
ALL_KINDS: Final = sum(BIT.values())
NATURAL_KINDS: Final = sum(BIT[card] for card in ORDER[:11])
WILD_KINDS: Final = BIT["2"] | BIT["X"]

# `(counts + AT_LEAST_n) & ALL_KINDS` is the mask of kinds held n times or more. No byte overflows,
# because ten decks hold 40 of a kind at most.
AT_LEAST_1, AT_LEAST_2, AT_LEAST_3 = (sum((0x80 - n) << s for s in SHIFT.values()) for n in (1, 2, 3))


def pack(cards: Iterable[str]) -> int:
    return sum(map(ONE.__getitem__, cards))


def unpack(counts: int) -> bytes:
    """The count of each kind, in `ORDER`."""
    return (counts & (ONE_HIDDEN - 1)).to_bytes(len(ORDER), "little")


def spell(counts: int) -> str:
    return "".join(map(str.__mul__, ORDER, unpack(counts)))


def hide(counts: int) -> int:
    """As many cards, face down."""
    return counts >> SIZE_SHIFT << SIZE_SHIFT


def kinds(mask: int) -> str:
    return "".join(card for card, bit in BIT.items() if mask & bit)
