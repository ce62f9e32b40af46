"""This module counts games. Every count is an integer, so no result depends on the order of the games."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from handfoot import PARTNERS, Rules

FAULT_REASONS = ("illegal", "timeout", "crash", "protocol")

_HALF_POINTS = {0.0: 0, 0.5: 1, 1.0: 2}


@dataclass(frozen=True, slots=True)
class Outcome:
    """An outcome is the result of one game, from the side of `a`."""

    a: str
    b: str
    score: float
    """1, 0.5 or 0."""
    deal: Hashable | None = None
    """Shared by the two games of a deal, within one pairing."""
    margin: int | None = None
    """The points of `a` less those of `b`; None for a forfeit."""
    fault: str | None = None
    """The reason for a forfeit, which is charged to the loser."""

    def __post_init__(self) -> None:
        if self.score not in _HALF_POINTS:
            raise ValueError(f"a score is 1, 0.5 or 0, not {self.score!r}")
        if self.a == self.b:
            raise ValueError(f"{self.a!r} cannot play itself")

    def seen_by(self, name: str) -> "Outcome":
        """Return the same game with `name` as `a`."""
        if name == self.a:
            return self
        margin = None if self.margin is None else -self.margin
        return Outcome(self.b, self.a, 1 - self.score, self.deal, margin, self.fault)

    def without_luck(self, luck: int) -> "Outcome":
        """Return the same game with `luck`, the points that the cards gave `a`, taken out of its margin."""
        return self if self.margin is None else replace(self, margin=self.margin - luck)

    @property
    def half_points(self) -> int:
        return _HALF_POINTS[self.score]


@dataclass(slots=True)
class MarginSums:
    """These are sums over deals, from which a mean margin and its variance follow.

    A deal's value is the margins of its two games added together.
    """

    deals: int = 0
    total: int = 0
    squares: int = 0

    def add(self, both_games: int) -> None:
        self.deals += 1
        self.total += both_games
        self.squares += both_games * both_games

    def __add__(self, other: "MarginSums") -> "MarginSums":
        return MarginSums(self.deals + other.deals, self.total + other.total, self.squares + other.squares)

    def shifted(self, points: int) -> "MarginSums":
        """Return the sums with `points` added to every deal."""
        squares = self.squares + 2 * points * self.total + self.deals * points * points
        return MarginSums(self.deals, self.total + self.deals * points, squares)

    @property
    def mean(self) -> float:
        """Return the mean margin, in points per game."""
        return self.total / (2 * self.deals)

    @property
    def scatter(self) -> float:
        """Return the sum of the deals' squared distances from the mean, in points per game."""
        return (self.deals * self.squares - self.total**2) / (4 * self.deals)


class DealResult(NamedTuple):
    """This is one bot's result in both games of a deal, added together."""

    half_points: int
    margin: int | None
    """None if a game was forfeited, or if its margin is unknown."""
    forfeited: bool

    def for_opponent(self) -> "DealResult":
        return DealResult(4 - self.half_points, self.margin and -self.margin, self.forfeited)


_Game: TypeAlias = tuple[int, int | None, bool]
"""The half points of `a`, its margin, and whether the game was forfeited."""


@dataclass(slots=True)
class PairingTally:
    """This counts the games between two bots, from the side of `a`."""

    a: str
    b: str
    games: list[int] = field(default_factory=lambda: [0, 0, 0])
    """Losses, draws and wins."""
    deals: list[int] = field(default_factory=lambda: [0, 0, 0, 0, 0])
    """Whole deals, by the half points that `a` took from them."""
    unpaired: list[int] = field(default_factory=lambda: [0, 0, 0])
    """Losses, draws and wins in games that are not, or not yet, part of a whole deal."""
    margins: MarginSums = field(default_factory=MarginSums)
    """Over the deals without a forfeit."""
    forfeited_margins: dict[tuple[int, int], MarginSums] = field(default_factory=dict)
    """The other deals, by how many of their games `a` and `b` forfeited. A forfeited game adds no points."""
    widest_margin: int = 0
    """The largest point difference in a game of a whole deal, whoever won it."""
    rules: Rules = PARTNERS
    faults: dict[tuple[str, str], int] = field(default_factory=dict)
    """Forfeits by bot and reason."""
    by_deal: dict[Hashable, DealResult] | None = None
    """The result of each whole deal. It is kept only if other pairings play the same deals."""
    _waiting: dict[Hashable, _Game] = field(default_factory=dict)

    def add(
        self, half_points: int, deal: Hashable | None, margin: int | None = None, fault: str | None = None
    ) -> None:
        self.games[half_points] += 1
        game = (half_points, margin, fault is not None)
        if fault is not None:
            charge = (self.a if half_points == 0 else self.b, fault)
            self.faults[charge] = self.faults.get(charge, 0) + 1
        if deal is None:
            self.unpaired[half_points] += 1
            self._add_margins(game, game)
        elif (first := self._waiting.pop(deal, None)) is None:
            self.unpaired[half_points] += 1
            self._waiting[deal] = game
        else:
            first_points, _, first_forfeited = first
            self.unpaired[first_points] -= 1
            self.deals[first_points + half_points] += 1
            both_margins = self._add_margins(first, game)
            if self.by_deal is not None:
                forfeited = first_forfeited or fault is not None
                self.by_deal[deal] = DealResult(first_points + half_points, both_margins, forfeited)

    def _add_margins(self, first: _Game, second: _Game) -> int | None:
        """Count the margins of a deal's two games. Return their sum, if it is part of `margins`."""
        (_, one, one_forfeited), (_, other, other_forfeited) = first, second
        if one_forfeited or other_forfeited:
            scores = [half_points for half_points, _, forfeited in (first, second) if forfeited]
            played = sum(margin or 0 for _, margin, forfeited in (first, second) if not forfeited)
            self.forfeited_margins.setdefault((scores.count(0), scores.count(2)), MarginSums()).add(played)
            self.widest_margin = max(self.widest_margin, abs(played))
        elif one is not None and other is not None:
            self.margins.add(one + other)
            self.widest_margin = max(self.widest_margin, abs(one), abs(other))
            return one + other
        return None

    @property
    def forfeited_deals(self) -> int:
        return sum(sums.deals for sums in self.forfeited_margins.values())

    @property
    def is_paired(self) -> bool:
        """Return whether most games are part of a whole deal. If so, deals are the pairing's sample."""
        return 2 * sum(self.deals) >= sum(self.unpaired)

    @property
    def sample(self) -> list[int]:
        """Return the counts of independent results, from the lowest score to the highest."""
        return self.deals if self.is_paired else self.games


class Tally:
    """A tally counts games by pairing, and holds everything that ratings need.

    `names` fixes the order of bots and pairings. Other bots follow in alphabetical order.
    `rules` are those of the games; they set how heavy a loss a forfeit counts as.
    `same_deals` says that a deal has the same cards in every pairing. Each deal's result is then kept.
    """

    def __init__(
        self, names: Sequence[str] = (), rules: Rules = PARTNERS, *, same_deals: bool = False
    ) -> None:
        self.same_deals = same_deals
        self._rules = rules
        self._places = {name: place for place, name in enumerate(dict.fromkeys(names))}
        self._pairings: dict[tuple[str, str], PairingTally] = {}

    def add(self, outcome: Outcome) -> None:
        pairing = self.pairing(*sorted((outcome.a, outcome.b), key=self._place))
        outcome = outcome.seen_by(pairing.a)
        pairing.add(outcome.half_points, outcome.deal, outcome.margin, outcome.fault)

    def pairing(self, a: str, b: str) -> PairingTally:
        """Return the tally of these two bots. A new one is kept from the side of `a`."""
        found = self._pairings.get((a, b)) or self._pairings.get((b, a))
        if found is None:
            found = self._pairings[a, b] = PairingTally(a, b, rules=self._rules)
            found.by_deal = {} if self.same_deals else None
        return found

    def deal_results(self, name: str, opponent: str) -> dict[Hashable, DealResult]:
        """Return the result of `name` on each whole deal against `opponent`. This needs `same_deals`."""
        if pairing := self._pairings.get((opponent, name)):
            return {deal: result.for_opponent() for deal, result in (pairing.by_deal or {}).items()}
        pairing = self._pairings.get((name, opponent))
        return dict(pairing.by_deal or {}) if pairing else {}

    @property
    def games(self) -> int:
        return sum(sum(pairing.games) for pairing in self._pairings.values())

    @property
    def names(self) -> list[str]:
        return sorted({*self._places, *(name for pair in self._pairings for name in pair)}, key=self._place)

    @property
    def pairings(self) -> list[PairingTally]:
        places = {name: place for place, name in enumerate(self.names)}
        return sorted(self._pairings.values(), key=lambda pairing: (places[pairing.a], places[pairing.b]))

    def _place(self, name: str) -> tuple[int, str]:
        return self._places.get(name, len(self._places)), name
