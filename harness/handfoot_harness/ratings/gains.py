"""Measure what each version of a bot gains over the one before it."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from handfoot_harness.ratings.comparisons import common_opponent, compare
from handfoot_harness.ratings.evidence import ENOUGH, Evidence, evidence_of_points, evidence_of_wins
from handfoot_harness.ratings.head_to_head import cells
from handfoot_harness.ratings.results import Margin
from handfoot_harness.ratings.tally import PairingTally, Tally


@dataclass(frozen=True)
class Gain:
    """Says how much better a new version did than an old one."""

    margin: Margin | None
    verdict: Literal["better", "worse", "identical"] | None


def measure_gains(tally: Tally, versions: Sequence[str], *, adjusted: bool) -> list[Gain | None]:
    """Return the gain of each version but the first, or None where there are no games to compare.

    It comes from the two versions' own games or, in a gauntlet, from their games on the same deals.
    The verdicts share one error rate, and stay valid however many games are added.
    """
    met = {frozenset((pairing.a, pairing.b)): pairing for pairing in tally.pairings}
    opponent, enough = common_opponent(tally), ENOUGH * (len(versions) - 1)

    def gain(old: str, new: str) -> Gain | None:
        if pairing := met.get(frozenset((old, new))):
            return _gain_in_games(pairing, 1 if pairing.a == new else -1, adjusted, enough)
        if not (opponent and (found := compare(new, old, opponent, tally, adjusted, enough))):
            return None
        margin = found.adjusted_margin or found.margin
        if found.better:
            return Gain(margin, "better" if found.better == new else "worse")
        return Gain(margin, "identical" if found.identical else None)

    return list(itertools.starmap(gain, itertools.pairwise(versions)))


def _gain_in_games(pairing: PairingTally, side: int, adjusted: bool, enough: float) -> Gain | None:
    if not (points := pairing.margins.sample(adjusted=adjusted)):
        return None
    margin = points._replace(mean=side * points.mean + 0.0).margin()
    evidence = Evidence(evidence_of_wins(pairing.sample), evidence_of_points(points))
    if evidence.combined < enough:
        return Gain(margin, "identical" if pairing.played_identically else None)
    wins = side * sum((score - 0.5) * count for score, count in cells(pairing.sample))
    lead = margin.mean if (evidence.points or 0) >= evidence.wins else wins
    return Gain(margin, "better" if lead > 0 else "worse")
