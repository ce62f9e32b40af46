"""This module defines what a team has on the table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter, xor
from types import MappingProxyType
from typing import Final

from ._cards import CARD, POINTS, Card, parse_cards
from ._counts import BIT, pack
from ._rules import PARTNERS, Rules

CANASTA_SIZE: Final = 7

_new: Final = object.__new__
_terms_of: Final = attrgetter("wilds", "clean_bonus", "dirty_bonus", "red_three_points")
"""Return the settings that matter to a team's side of the table."""
_USUAL_TERMS: Final = _terms_of(PARTNERS)


def most_wilds(naturals: int, limit: str) -> int:
    """Return how many wilds may go with this many naturals. `limit` is the setting `wilds`."""
    return naturals // 2 if limit == "half" else naturals - 1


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
    """Whether the rules of its team allow one more wild."""
    _text: str = field(compare=False)
    _counts: int = field(compare=False)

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
            "_counts": pack(text),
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


@cache
def meld_of(text: str, limit: str = "fewer") -> Meld:
    """Return a shared `Meld` under a limit on wilds. There are only a few thousand ways to spell a meld."""
    meld = Meld(text)
    room = most_wilds(meld.naturals, limit) - meld.wilds
    if room < 0:
        raise ValueError(f"{text!r} is not a meld: these rules allow at most half as many wilds as naturals")
    object.__setattr__(meld, "takes_wild", meld.takes_wild and room > 0)
    return meld


def _masks(meld: Meld | None) -> tuple[int, int, int]:
    """Return a meld's bits in its team's three masks."""
    if meld is None or meld.size == CANASTA_SIZE:
        return 0, 0, 0
    bit = BIT[meld.rank]
    return bit, bit if meld.takes_wild else 0, bit if meld.size == CANASTA_SIZE - 1 else 0


@cache
def _grown(before: str, cards: str, limit: str) -> tuple[Meld, int, int, int, int]:
    """Return the meld with `cards` laid on it, the points gained, and the bits that flip in each mask."""
    meld = meld_of(before + cards, limit)
    opens, room, six = map(xor, _masks(meld_of(before, limit) if before else None), _masks(meld))
    return meld, sum(POINTS[card] for card in parse_cards(cards)), opens, room, six


class Team:
    """A team is one side of the table. Laying cards makes a new one.

    `Team(["KKK2", "9999999"], red_threes=1, total=2600)` has an open meld and a clean canasta.
    A `View` applies its rules to the teams that it is given, and keeps a `threshold` that is given here.
    """

    __slots__ = (
        "_given_threshold",
        "_melds",
        "_open",
        "_room",
        "_sixes",
        "_terms",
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
    """How many it has placed or laid."""
    points: int
    """The points of the cards it has melded this round."""
    total: int
    """Its score before this round."""
    threshold: int
    opened: bool

    def __init__(
        self,
        melds: Iterable[Meld | str] = (),
        *,
        red_threes: int = 0,
        total: int = 0,
        threshold: int | None = None,
    ) -> None:
        if red_threes < 0:
            raise ValueError("the number of red threes cannot be negative")
        self.red_threes = red_threes
        self.total = total
        self._given_threshold = threshold
        self.threshold = PARTNERS.threshold(0, total) if threshold is None else threshold
        self._set_melds(melds, _USUAL_TERMS)
        self.opened = self.points >= self.threshold

    @property
    def melds(self) -> Mapping[Card, Meld]:
        """Return the open melds by rank, oldest first."""
        return MappingProxyType(self._melds)

    @property
    def score(self) -> int:
        """Return the worth of what lies on the table: cards, canastas and red threes."""
        return self.points + sum(self._bonuses())

    def _bonuses(self) -> tuple[int, int, int]:
        """Return the points for clean canastas, for dirty ones and for red threes."""
        _, clean, dirty, red_three = self._terms
        return clean * self.clean, dirty * self.dirty, red_three * self.red_threes

    def _under(self, rules: Rules, round: int) -> Team:
        """Return this team with the bonuses, the limit on wilds and the threshold of these rules."""
        if self.red_threes and rules.red_threes != "lay":
            if rules.red_threes == "dead":
                raise ValueError("under these rules no red three reaches the table")
            if self.red_threes > self.clean:
                raise ValueError("each red three needs a clean canasta of its own")
        terms = _terms_of(rules)
        threshold = rules.threshold(round, self.total) if self._given_threshold is None else self.threshold
        if terms == self._terms and threshold == self.threshold:
            return self
        team = self._copy()
        team._set_melds((*self.canastas, *self._melds.values()), terms)
        if threshold != self.threshold:
            team.threshold, team.opened = threshold, self.points >= threshold
        return team

    def _set_melds(self, melds: Iterable[Meld | str], terms: tuple[str, int, int, int]) -> None:
        self._terms = terms
        self._melds: dict[Card, Meld] = {}
        # Masks of ranks: with an open meld, with room for a wild, and with six cards.
        self._open = self._room = self._sixes = 0
        self.canastas = ()
        self.clean = self.dirty = self.points = 0
        for given in melds:
            text = given._text if isinstance(given, Meld) else given
            meld, points, opens, room, six = _grown("", text, terms[0])
            self.points += points
            if not opens:
                self._add_canasta(meld)
                continue
            if opens & self._open:
                raise ValueError(f"a team has only one open meld of {meld.rank}")
            self._melds[meld.rank] = meld
            self._open |= opens
            self._room |= room
            self._sixes |= six

    def _add_canasta(self, meld: Meld) -> None:
        self.canastas += (meld,)
        if meld.wilds:
            self.dirty += 1
        else:
            self.clean += 1

    def _copy(self) -> Team:
        team = _new(Team)
        team._given_threshold = self._given_threshold
        team._melds = self._melds  # shared until a card is laid
        team._open = self._open
        team._room = self._room
        team._sixes = self._sixes
        team._terms = self._terms
        team.canastas = self.canastas
        team.clean = self.clean
        team.dirty = self.dirty
        team.opened = self.opened
        team.points = self.points
        team.red_threes = self.red_threes
        team.threshold = self.threshold
        team.total = self.total
        return team

    def _meld_with(self, rank: Card, cards: str) -> Meld:
        """Return the meld that results from laying `cards` on the meld of `rank`, or as a new meld."""
        return meld_of(f"{self._melds.get(rank, '')}{cards}", self._terms[0])

    def _with_cards(self, rank: Card, cards: str) -> Team:
        """Return the team after laying `cards` on its meld of `rank`, or as a new meld."""
        old = self._melds.get(rank)
        meld, points, opens, room, six = _grown(old._text if old else "", cards, self._terms[0])
        team = self._copy()
        team._melds = self._melds.copy()
        team._open ^= opens
        team._room ^= room
        team._sixes ^= six
        team.points += points
        if team.points >= team.threshold:
            team.opened = True
        if meld.size == CANASTA_SIZE:
            del team._melds[rank]
            team._add_canasta(meld)
        else:
            team._melds[rank] = meld
        return team

    def _with_red_three(self) -> Team:
        team = self._copy()
        team.red_threes += 1
        return team

    def _key(self) -> tuple[object, ...]:
        return frozenset(self._melds.values()), self.canastas, self.red_threes, self.total, self.threshold

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Team) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        melds = [str(meld) for meld in (*self.canastas, *self._melds.values())]
        threshold = (
            "" if self.threshold == PARTNERS.threshold(0, self.total) else f", threshold={self.threshold}"
        )
        return f"Team({melds}, red_threes={self.red_threes}, total={self.total}{threshold})"
