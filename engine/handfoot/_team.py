"""This module defines what a team has on the table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from operator import xor
from types import MappingProxyType
from typing import Final

from ._cards import CARD, POINTS, Card, parse_cards
from ._counts import BIT

CANASTA_SIZE: Final = 7
CLEAN_BONUS: Final = 500
DIRTY_BONUS: Final = 300
RED_THREE_BONUS: Final = 100

_new: Final = object.__new__


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Meld:
    """A meld is three to seven cards of one rank, wilds included: `Meld("KKK2")`. Seven make a canasta."""

    rank: Card
    naturals: int
    twos: int
    jokers: int
    wilds: int = field(compare=False)
    size: int = field(compare=False)
    points: int = field(compare=False)
    """The points of its cards, without any bonus."""
    takes_wild: bool = field(compare=False)
    """Whether naturals would still outnumber wilds after one more."""
    _text: str = field(compare=False)

    def __init__(self, cards: Iterable[str]) -> None:
        text = parse_cards(cards)
        naturals = text.replace("2", "").replace("X", "")
        twos, jokers = text.count("2"), text.count("X")
        if len(set(naturals)) != 1 or not CARD[naturals[0]].is_natural:
            raise ValueError(f"{text!r} is not a meld: it needs naturals of one rank")
        if not 3 <= len(text) <= CANASTA_SIZE or twos + jokers >= len(naturals):
            raise ValueError(f"{text!r} is not a meld: it needs 3 to 7 cards, and more naturals than wilds")
        values = {
            "rank": CARD[naturals[0]],
            "naturals": len(naturals),
            "twos": twos,
            "jokers": jokers,
            "wilds": twos + jokers,
            "size": len(text),
            "points": sum(POINTS[card] for card in text),
            "takes_wild": len(text) < CANASTA_SIZE and len(naturals) > twos + jokers + 1,
            "_text": naturals + "2" * twos + "X" * jokers,
        }
        for name, value in values.items():
            object.__setattr__(self, name, value)

    @property
    def is_clean(self) -> bool:
        return not self.wilds

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Meld({self._text!r})"


meld_of: Final = cache(Meld)
"""A cached `Meld`, for code that must be fast. There are only a few thousand ways to spell a meld."""


def _masks(meld: Meld | None) -> tuple[int, int, int]:
    """Return a meld's bits in its team's three masks."""
    if meld is None or meld.size == CANASTA_SIZE:
        return 0, 0, 0
    bit = BIT[meld.rank]
    return bit, bit if meld.takes_wild else 0, bit if meld.size == CANASTA_SIZE - 1 else 0


@cache
def _grown(before: str, cards: str) -> tuple[Meld, int, int, int, int]:
    """Return the meld with `cards` laid on it, the points gained, and the bits that flip in each mask."""
    meld = meld_of(before + cards)
    opens, room, six = map(xor, _masks(meld_of(before) if before else None), _masks(meld))
    return meld, sum(POINTS[card] for card in cards), opens, room, six


class Team:
    """A team is one side of the table. It is immutable: laying cards makes a new one.

    `Team(["KKK2", "9999999"], red_threes=1, total=2600)` has an open meld and a clean canasta.
    """

    __slots__ = (
        "_melds",
        "_open",
        "_room",
        "_sixes",
        "canastas",
        "clean",
        "dirty",
        "opened",
        "points",
        "red_threes",
        "threshold",
        "total",
    )

    canastas: tuple[Meld, ...]
    clean: int
    dirty: int
    red_threes: int
    """How many lie on its clean canastas."""
    points: int
    """The points of the cards it has melded this round."""
    total: int
    """Its score before this round."""
    threshold: int
    opened: bool

    def __init__(self, melds: Iterable[Meld | str] = (), *, red_threes: int = 0, total: int = 0) -> None:
        self._melds: dict[Card, Meld] = {}
        # Masks of ranks: with an open meld, with room for a wild, and with six cards.
        self._open = self._room = self._sixes = 0
        self.canastas = ()
        self.clean = self.dirty = self.points = 0
        self.red_threes = red_threes
        self.total = total
        self.threshold = 60 + 30 * min(max(total, 0) // 2500, 3)
        for given in melds:
            meld = given if isinstance(given, Meld) else meld_of(given)
            if meld.size < CANASTA_SIZE and meld.rank in self._melds:
                raise ValueError(f"a team has only one open meld of {meld.rank}")
            self.points += meld.points
            self._place(meld)
        self.opened = self.points >= self.threshold
        if not 0 <= red_threes <= self.clean:
            raise ValueError("each red three needs a clean canasta of its own")

    @property
    def melds(self) -> Mapping[Card, Meld]:
        """Return the open melds by rank, oldest first."""
        return MappingProxyType(self._melds)

    @property
    def score(self) -> int:
        """Return the worth of what lies on the table: cards, canastas and red threes."""
        return (
            self.points
            + CLEAN_BONUS * self.clean
            + DIRTY_BONUS * self.dirty
            + RED_THREE_BONUS * self.red_threes
        )

    def _place(self, meld: Meld) -> None:
        if meld.size == CANASTA_SIZE:
            self.canastas += (meld,)
            if meld.wilds:
                self.dirty += 1
            else:
                self.clean += 1
            return
        self._melds[meld.rank] = meld
        opens, room, six = _masks(meld)
        self._open |= opens
        self._room |= room
        self._sixes |= six

    def _with_cards(self, rank: Card, cards: str) -> Team:
        """Return the team after laying `cards` on its meld of `rank`, or as a new meld."""
        old = self._melds.get(rank)
        meld, points, opens, room, six = _grown(old._text if old else "", cards)
        team = _new(Team)
        team._melds = melds = self._melds.copy()
        team._open = self._open ^ opens
        team._room = self._room ^ room
        team._sixes = self._sixes ^ six
        team.canastas = self.canastas
        team.clean = self.clean
        team.dirty = self.dirty
        team.red_threes = self.red_threes
        team.points = points = self.points + points
        team.total = self.total
        team.threshold = self.threshold
        team.opened = points >= self.threshold
        if meld.size == CANASTA_SIZE:
            del melds[rank]
            team._place(meld)
        else:
            melds[rank] = meld
        return team

    def _with_red_three(self) -> Team:
        melds = (*self.canastas, *self._melds.values())
        return Team(melds, red_threes=self.red_threes + 1, total=self.total)

    def _key(self) -> tuple[object, ...]:
        return frozenset(self._melds.values()), self.canastas, self.red_threes, self.total

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Team) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        melds = [str(meld) for meld in (*self.canastas, *self._melds.values())]
        return f"Team({melds}, red_threes={self.red_threes}, total={self.total})"
