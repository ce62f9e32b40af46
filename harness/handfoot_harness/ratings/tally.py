"""This module counts games. Every count is an integer, so no result depends on the order of the games."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from handfoot import PARTNERS, Rules
from handfoot_harness.ratings.forfeits import forfeit_loss
from handfoot_harness.ratings.margins import MarginSums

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
    """The points of `a` less those of `b`, if they are known. A tally scores a forfeit itself."""
    fault: str | None = None
    """The reason for a forfeit, which is charged to the loser."""
    luck: int = 0
    """The points by which the cards favoured `a`."""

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
        return Outcome(self.b, self.a, 1 - self.score, self.deal, margin, self.fault, -self.luck)

    def scored_margin(self, rules: Rules) -> int:
        """Return the margin as a tally counts it. The game must have a margin or a fault."""
        if self.fault:
            return forfeit_loss(rules) if self.score else -forfeit_loss(rules)
        assert self.margin is not None
        return self.margin

    @property
    def half_points(self) -> int:
        return _HALF_POINTS[self.score]


class DealResult(NamedTuple):
    """This is one bot's result in both games of a deal, added together."""

    half_points: int
    margin: int | None
    """None if a game's margin is unknown."""
    luck: int
    forfeited: bool

    def for_opponent(self) -> "DealResult":
        return DealResult(4 - self.half_points, self.margin and -self.margin, -self.luck, self.forfeited)


_Game: TypeAlias = tuple[int, int | None, int, bool]
"""The half points of `a`, its margin, its luck, and whether the game was forfeited."""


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
    forfeited_deals: int = 0
    rules: Rules = PARTNERS
    faults: dict[tuple[str, str], int] = field(default_factory=dict)
    """Forfeits by bot and reason."""
    by_deal: dict[Hashable, DealResult] | None = None
    """The result of each whole deal. It is kept only if other pairings play the same deals."""
    _margins: MarginSums = field(default_factory=MarginSums)
    _lacks_margins: bool = False
    _waiting: dict[Hashable, _Game] = field(default_factory=dict)

    def add(
        self,
        half_points: int,
        deal: Hashable | None,
        margin: int | None = None,
        fault: str | None = None,
        luck: int = 0,
    ) -> None:
        self.games[half_points] += 1
        if fault is not None:
            charge = (self.a if half_points == 0 else self.b, fault)
            self.faults[charge] = self.faults.get(charge, 0) + 1
            # A file of results may hold a heavier loss, if its games had other rules.
            loss = max(forfeit_loss(self.rules), abs(margin or 0))
            margin = loss if half_points else -loss
        game = (half_points, margin, luck, fault is not None)
        if deal is None:
            self.unpaired[half_points] += 1
            self._add_deal(None, game, game)
        elif (first := self._waiting.pop(deal, None)) is None:
            self.unpaired[half_points] += 1
            self._waiting[deal] = game
        else:
            self.unpaired[first[0]] -= 1
            self.deals[first[0] + half_points] += 1
            self._add_deal(deal, first, game)

    def _add_deal(self, deal: Hashable | None, first: _Game, second: _Game) -> None:
        points, one, luck, forfeited = first
        other_points, other, other_luck, other_forfeited = second
        margin = None if one is None or other is None else one + other
        forfeited = forfeited or other_forfeited
        self.forfeited_deals += forfeited
        if margin is None:
            self._lacks_margins = True
        else:
            self._margins.add(margin, luck + other_luck)
        if self.by_deal is not None and deal is not None:
            self.by_deal[deal] = DealResult(points + other_points, margin, luck + other_luck, forfeited)

    @property
    def margins(self) -> MarginSums:
        """Return the sums of the margins. They are empty for results that give no points but forfeits."""
        if self._lacks_margins and self._margins.deals <= self.forfeited_deals:
            return MarginSums()
        return self._margins

    @property
    def played_identically(self) -> bool:
        """Return whether every deal ended with the same margin, whichever bot had which side."""
        return 0 < self._margins.ties == sum(self.deals) == self.deals[2] and not self.forfeited_deals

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
    `rules` are those of the games; they set the points by which a forfeit loses.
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
        pairing.add(outcome.half_points, outcome.deal, outcome.margin, outcome.fault, outcome.luck)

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
