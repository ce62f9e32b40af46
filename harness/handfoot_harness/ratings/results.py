"""These types hold the results of a tally, and write them as JSON. An unknown value is None."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

JSON_FORMAT = 1


class SprtDecision(StrEnum):
    H0 = "H0"
    H1 = "H1"


class UntilSureDecision(StrEnum):
    A = "a"
    B = "b"
    WITHIN = "within"
    FORFEITS = "forfeits"
    """So many deals were forfeited that points cannot tell the bots apart."""
    A_FORFEITED = "a_forfeited"
    """The first bot forfeited a game, which fails any requirement."""


class Requirement(StrEnum):
    """Lists what `--require` can ask of a match's first bot."""

    BETTER = "better"
    NOT_WORSE = "not-worse"


@dataclass(frozen=True)
class SprtState:
    """This is the state of a sequential probability ratio test on wins."""

    elo0: float
    elo1: float
    llr: float
    bound: float
    decision: SprtDecision | None
    stalled: bool = False
    """The bots split every deal, and the hypotheses are equally far from that: it would never decide."""

    @property
    def is_over(self) -> bool:
        return self.decision is not None or self.stalled


@dataclass(frozen=True)
class UntilSureState:
    """This is the state of the sequential test on points that `--until-sure` uses."""

    points: float
    deals: int
    margin: float | None
    margin95: float | None
    """Half the width of an interval that is valid whenever the match stops."""
    ahead: float
    """The share, from 0 to 1, of the evidence that it takes to say that one bot is ahead."""
    within: float
    """The same for saying that they are within `points`."""
    decision: UntilSureDecision | None
    adjusted: bool = False
    """The test and its margin are luck-adjusted."""
    require: Requirement | None = None

    @property
    def is_over(self) -> bool:
        return self.decision is not None

    @property
    def passed(self) -> bool | None:
        """Return whether the first bot is shown to meet the requirement, or None if there is none."""
        if self.decision is UntilSureDecision.WITHIN and self.require is Requirement.NOT_WORSE:
            return True
        return None if self.require is None else self.decision is UntilSureDecision.A


@dataclass(frozen=True)
class Margin:
    """A margin is the mean point difference per game, over whole deals."""

    mean: float
    half_width: float | None
    deals: int


@dataclass(frozen=True)
class Standing:
    """A standing holds one bot's rating and its results against all opponents."""

    name: str
    elo: float | None
    elo95: float | None
    penalized: bool
    """The most likely rating is infinite, and this one is held finite by Firth's penalty."""
    group: int | None
    """From 1. Ratings compare only within a group, the bots that games connect."""
    wins: int
    draws: int
    losses: int
    margin: float | None
    faults: Mapping[str, int]
    forfeited_deals: int = 0
    """The deals in which this bot or its opponent forfeited a game."""

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "games": self.games, "faults": dict(self.faults)}


@dataclass(frozen=True)
class Pairing:
    """A pairing holds the results of two bots' games, from the side of `a`."""

    a: str
    b: str
    wins: int
    draws: int
    losses: int
    pentanomial: tuple[int, ...] | None
    """None where the games did not come in deals."""
    elo: float | None
    elo95: float | None
    los: float | None
    """The likelihood of superiority: how sure it is that `a` is the stronger."""
    widened: bool
    """The interval is wider than usual, because there are few deals or all had the same result."""
    margin: Margin | None
    forfeited_deals: int
    sprt: SprtState | None = None
    until_sure: UntilSureState | None = None
    adjusted_margin: Margin | None = None
    """The margin with the luck of the cards taken out, if luck adjustment is on."""

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    def to_json(self, *, adjusted: bool = False) -> dict[str, Any]:
        """Return the pairing as JSON data. With `adjusted`, it has the adjusted margin even if unknown."""
        tests = {"sprt": self.sprt, "until_sure": self.until_sure}
        return {
            **{key: value for key, value in vars(self).items() if key not in (*tests, "adjusted_margin")},
            "pentanomial": list(self.pentanomial) if self.pentanomial else None,
            **_margins_to_json(self, adjusted),
            **{key: dict(vars(state)) for key, state in tests.items() if state},
        }


@dataclass(frozen=True)
class Comparison:
    """A comparison says how much better `a` did than `b` against the same opponent, on the same deals."""

    a: str
    b: str
    opponent: str
    deals: int
    score: float
    """The share of the games that `a` won, minus that of `b`. A draw counts half, and a forfeit is a loss."""
    score95: float | None
    margin: Margin | None
    """The margin of `a` minus that of `b`."""
    forfeited_deals: int
    adjusted_margin: Margin | None = None
    better: str | None = None
    """The challenger that is shown to be better, if either is."""
    identical: bool = False
    """Both had the same margin on every deal."""

    def to_json(self, *, adjusted: bool = False) -> dict[str, Any]:
        fields = {key: value for key, value in vars(self).items() if key != "adjusted_margin"}
        return fields | _margins_to_json(self, adjusted)


def _margins_to_json(row: Pairing | Comparison, adjusted: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "margin": row.margin and row.margin.mean,
        "margin95": row.margin and row.margin.half_width,
        "margin_deals": row.margin.deals if row.margin else 0,
    }
    if adjusted or row.adjusted_margin:
        fields["adjusted_margin"] = row.adjusted_margin and row.adjusted_margin.mean
        fields["adjusted_margin95"] = row.adjusted_margin and row.adjusted_margin.half_width
    return fields


@dataclass(frozen=True)
class Results:
    """This holds the standings and the pairings of a set of games."""

    games: int
    standings: tuple[Standing, ...]
    """Group by group, best first. Bots without a game come last."""
    pairings: tuple[Pairing, ...]
    anchor: str | None = None
    """The bot whose rating was fixed; intervals in its group are for the distance from it."""
    verdict: str | None = None
    """For two bots, the result in a plain sentence."""
    same_deals: bool = False
    """Every pairing played the same deals, and the intervals allow for that."""
    comparisons: tuple[Comparison, ...] = ()
    """For a gauntlet on the same deals, its challengers compared with each other."""
    adjusted: bool = False
    """Pairings and comparisons have a luck-adjusted margin wherever they have a margin."""

    @property
    def passed(self) -> bool | None:
        """Return whether a match is shown to meet its requirement, or None if it has none."""
        return next((pairing.until_sure.passed for pairing in self.pairings if pairing.until_sure), None)

    @property
    def groups(self) -> int:
        return max((standing.group or 0 for standing in self.standings), default=0)

    def to_json(self) -> dict[str, Any]:
        shared = {
            "same_deals": True,
            "comparisons": [comparison.to_json(adjusted=self.adjusted) for comparison in self.comparisons],
        }
        return {
            "format": JSON_FORMAT,
            "games": self.games,
            "standings": [standing.to_json() for standing in self.standings],
            "pairings": [pairing.to_json(adjusted=self.adjusted) for pairing in self.pairings],
            "anchor": self.anchor,
            "verdict": self.verdict,
            **({} if self.passed is None else {"passed": self.passed}),
            **(shared if self.same_deals else {}),
        }
