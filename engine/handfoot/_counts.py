"""This module packs the counts of all kinds of card into one integer, called a count vector.

Byte `i` counts the cards of kind `i`, and the bits above the fifteenth byte count all the cards. So
hands are added and subtracted as numbers, cost nothing to copy, and one addition finds every kind of
which a hand holds at least `n`. A card that a seat cannot see counts toward the size alone.

A *mask* is a set of kinds: the top bit of each one's byte.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Final, TypeVar

ORDER: Final = "456789TJQKA2XRB"
HIDDEN: Final = "?"

SIZE_SHIFT: Final = 8 * len(ORDER)
ONE_HIDDEN: Final = 1 << SIZE_SHIFT
SHIFT: Final = {card: 8 * i for i, card in enumerate(ORDER)}
ONE: Final = {card: (1 << shift) + ONE_HIDDEN for card, shift in SHIFT.items()} | {HIDDEN: ONE_HIDDEN}

BIT: Final = {card: 0x80 << shift for card, shift in SHIFT.items()}
ALL_KINDS: Final = sum(BIT.values())
NATURAL_KINDS: Final = sum(BIT[card] for card in ORDER[:11])

# `(counts + AT_LEAST_n) & ALL_KINDS` is the mask of kinds held n times or more. No byte overflows,
# because ten decks hold 40 of a kind at most.
AT_LEAST_1, AT_LEAST_2, AT_LEAST_3 = (sum((0x80 - n) << s for s in SHIFT.values()) for n in (1, 2, 3))

# Each of the 2**11 masks of ranks leaves a different remainder, so `mask % FOLD` can index a list.
FOLD: Final = 2**11 + 1

_T = TypeVar("_T")


def pack(cards: Iterable[str]) -> int:
    """Return the count vector of these cards."""
    return sum(map(ONE.__getitem__, cards))


def unpack(counts: int) -> bytes:
    """Return the count of each kind, in `ORDER`."""
    return (counts & (ONE_HIDDEN - 1)).to_bytes(len(ORDER), "little")


@lru_cache(maxsize=256)  # a replay spells the same hands for many steps in a row
def spell(counts: int) -> str:
    """Return the cards of a count vector as text, in `ORDER`."""
    return "".join(map(str.__mul__, ORDER, unpack(counts)))


def kinds(mask: int) -> str:
    """Return one card of each kind in a mask."""
    return "".join(card for card, bit in BIT.items() if mask & bit)


def by_ranks(items: Sequence[_T]) -> list[tuple[_T, ...]]:
    """Build a lookup table from one item for each rank.

    For any mask of ranks, the entry at `mask % FOLD` holds the items of those ranks.
    """
    subsets: list[tuple[_T, ...]] = [()]
    for last in zip(items):
        subsets += [subset + last for subset in subsets]
    return [subsets[i] for i in _subset_by_remainder()]


@cache
def _subset_by_remainder() -> list[int]:
    remainders = [0]
    for rank in ORDER[:11]:
        bit = BIT[rank] % FOLD
        remainders += [(remainder + bit) % FOLD for remainder in remainders]
    subsets = [0] * FOLD
    for subset, remainder in enumerate(remainders):
        subsets[remainder] = subset
    return subsets
