"""State the result of a match in a plain sentence."""

import math
from typing import Final, NamedTuple

from handfoot_harness.printing import quantity
from handfoot_harness.ratings.evidence import (
    ENOUGH,
    Evidence,
    errors_to_be_sure,
    evidence_of_points,
    evidence_of_wins,
)
from handfoot_harness.ratings.forfeits import forfeit_loss
from handfoot_harness.ratings.results import (
    Margin,
    Pairing,
    Requirement,
    SprtDecision,
    SprtState,
    UntilSureDecision,
    UntilSureState,
)
from handfoot_harness.ratings.scale import NORMAL, Z95
from handfoot_harness.ratings.tally import PairingTally

_SPARE_ERRORS: Final = NORMAL.inv_cdf(0.8)
"""A true gap that has this many standard errors to spare shows in four matches out of five."""

_SMALL_ELO: Final = 20
_SMALL_MARGIN: Final = 200
_FEWEST_GAMES: Final = 10
_LEAST_EVIDENCE: Final = 1e-6


class _Gap(NamedTuple):
    """A gap is the lead of `a`, on wins or on points."""

    lead: float
    half_width: float
    unit: str
    small: float
    """The gap to plan for when the one seen is smaller."""

    def reach(self, deals: float) -> float:
        """Return the largest true gap that these deals allow, however often the match was extended."""
        return abs(self.lead) + errors_to_be_sure(deals) * self.half_width / Z95

    def deals_to_show(self, played: float) -> float:
        """Return the number of deals, in all, in which a true gap of this size would show."""
        deals, errors = played, max(abs(self.lead), self.small) * Z95 / self.half_width
        for _ in range(3):  # the errors that it takes depend on the deals, but only slightly
            deals = max(played, played * ((errors_to_be_sure(deals) + _SPARE_ERRORS) / errors) ** 2)
        return deals


def verdict(pairing: Pairing, tally: PairingTally) -> str:
    """Return the closing sentence of a match. `tally` holds the games that `pairing` was computed from."""
    adjusted = pairing.until_sure.adjusted if pairing.until_sure else bool(pairing.adjusted_margin)
    unit = "luck-adjusted points a game" if adjusted else "points a game"
    points = tally.margins.sample(adjusted=adjusted)
    evidence = Evidence(evidence_of_wins(tally.sample), evidence_of_points(points) if points else None)
    test = pairing.sprt or pairing.until_sure
    if tally.played_identically and not (test and test.decision):
        sentence = ""
    elif pairing.sprt:
        sentence = _sprt_verdict(pairing, pairing.sprt)
    elif pairing.until_sure:
        sentence = _until_sure_verdict(pairing, pairing.until_sure, unit)
    else:
        sentence = _ordinary_verdict(pairing, evidence, points.margin() if points else None, unit)
    if tally.played_identically:
        sentence += (
            f" {pairing.a} and {pairing.b} played identically in all {pairing.games:,} games: "
            "swapping their sides never changed a result. Check that they differ as you intended."
        )
    if points and min(evidence.wins, evidence.points or 0) >= ENOUGH and points.mean * (pairing.elo or 0) < 0:
        scorer, winner = _ranked(pairing, points.mean)
        sentence += f" Wins and points disagree: {winner} wins more games, and {scorer} scores more."
    ended_by_forfeit = test and test.decision is UntilSureDecision.A_FORFEITED
    if (forfeits := sum(tally.faults.values())) and not ended_by_forfeit:
        by_points = f" by {forfeit_loss(tally.rules):,} points" if points else ""
        counts = "counts as a loss" if forfeits == 1 else "count as losses"
        sentence += f" {quantity(forfeits, 'forfeit')} {counts}{by_points}."
    if pairing.until_sure and pairing.until_sure.require and pairing.until_sure.decision:
        sentence = f"{'Passed' if pairing.until_sure.passed else 'Failed'}: {sentence}"
    return sentence.lstrip()


def _ordinary_verdict(pairing: Pairing, evidence: Evidence, margin: Margin | None, unit: str) -> str:
    """Return the verdict of a match without a stopping rule. It stays valid if the match is extended."""
    if pairing.elo is None or pairing.elo95 is None or pairing.games < _FEWEST_GAMES:
        return "Too few games to tell which bot is stronger: play 100 or so."
    gaps = [_Gap(pairing.elo, pairing.elo95, "Elo", _SMALL_ELO)]
    if evidence.combined >= ENOUGH:
        sure = _sure(1 - 1 / evidence.combined)
        if evidence.wins >= ENOUGH or not margin:
            leader, trailer = _ranked(pairing, pairing.elo)
            lead = _amount(pairing.elo, pairing.elo95)
            return f"{leader} is stronger than {trailer}, by {lead} Elo ({sure})."
        leader, trailer = _ranked(pairing, margin.mean)
        lead = _amount(margin.mean, margin.half_width)
        return f"{leader} is stronger than {trailer}, by {lead} {unit} ({sure})."

    if margin and margin.half_width:
        gaps.append(_Gap(margin.mean, margin.half_width, unit, _SMALL_MARGIN))
    deals = pairing.games / 2
    gap = min(gaps, key=lambda each: (each.deals_to_show(deals), each.reach(deals) / each.small))
    more = _about(2 * (gap.deals_to_show(deals) - deals))
    if abs(gap.lead) >= gap.small:
        leader, _ = _ranked(pairing, gap.lead)
        return (
            f"Not sure yet: {leader} leads by {abs(gap.lead):,.0f} {gap.unit}; "
            f"a gap that size takes about {more} more games to show."
        )
    if gap.reach(deals) < 1.5 * gap.small or gap.deals_to_show(deals) == deals:
        reach = f"{gap.reach(deals):,.0f} {gap.unit}"
        return f"{pairing.a} and {pairing.b} are about level: within {reach} (95% sure)."
    return (
        f"Too close to call: {pairing.a} is {round(gap.lead):+,} {gap.unit} against {pairing.b}, and "
        f"a gap of {gap.small} would take about {more} more games to show."
    )


def _sprt_verdict(pairing: Pairing, test: SprtState) -> str:
    a, b = pairing.a, pairing.b
    if test.decision is SprtDecision.H1:
        claim = "is stronger than" if test.elo0 == 0 else f"is better than {test.elo0:+g} Elo against"
        return f"H1 accepted: {a} {claim} {b} (5% error rate)."
    if test.decision is SprtDecision.H0:
        claim = "is weaker than" if test.elo1 == 0 else f"falls short of {test.elo1:+g} Elo against"
        return f"H0 accepted: {a} {claim} {b} (5% error rate)."
    if test.stalled:
        return f"{a} and {b} split every deal, so neither hypothesis fits: they seem to play alike."
    # The ratio is a random walk: without drift, the time to a bound is the product of the distances to both.
    if not pairing.elo95:
        return "The test has not decided."
    spread = ((test.elo1 - test.elo0) * Z95 / pairing.elo95) ** 2 / pairing.games
    more = (test.bound**2 - test.llr**2) / spread
    if test.llr:
        more = min(more, pairing.games * (test.bound / abs(test.llr) - 1))
    return f"The test has not decided between {a} and {b}: expect about {_about(more)} more games."


def _until_sure_verdict(pairing: Pairing, test: UntilSureState, unit: str) -> str:
    if test.decision is UntilSureDecision.A_FORFEITED:
        return f"{pairing.a} forfeited a game."
    if test.decision is UntilSureDecision.WITHIN and test.require is Requirement.NOT_WORSE:
        limit = f"less than {test.points:,g} points a game"
        return f"{pairing.a} is behind {pairing.b} by {limit}, if at all (95% sure)."
    if test.decision is UntilSureDecision.FORFEITS:
        return "So many deals were forfeited that points cannot tell the bots apart: fix the faults first."
    if test.decision is UntilSureDecision.WITHIN:
        return (
            f"{pairing.a} and {pairing.b} are within {test.points:,g} points a game of each other (95% sure)."
        )
    if test.margin is None or test.margin95 is None:
        return "Too few games to tell which bot is ahead on points: play 100 or so."
    leader, trailer = _ranked(pairing, test.margin)
    lead = f"{abs(test.margin):,.0f} {unit}"
    if test.decision:
        return f"{leader} is ahead of {trailer} (at least 95% sure), by about {lead}."
    more = pairing.games * (1 / max(test.ahead, test.within, _LEAST_EVIDENCE) - 1)
    state = f"{leader} leads by {lead}" if round(test.margin) else "the points are level"
    return f"Not sure yet: {state}; expect about {_about(more)} more games."


def _ranked(pairing: Pairing, lead: float) -> tuple[str, str]:
    """Return the leading bot and the other one, given the lead of `a`."""
    return (pairing.a, pairing.b) if lead >= 0 else (pairing.b, pairing.a)


def _amount(lead: float, half_width: float | None) -> str:
    return f"{abs(lead):,.0f}" + (f" ± {half_width:,.0f}" if half_width else "")


def _sure(chance: float) -> str:
    return "over 99.9% sure" if chance > 0.999 else f"{math.floor(chance * 1000) / 10:g}% sure"


def _about(games: float) -> str:
    """Write a number of games, rounded to two significant digits and at least to tens."""
    games = max(games, 10)
    return f"{round(games, min(-1, 1 - int(math.log10(games)))):,.0f}"
