"""This module states the result of a match in a plain sentence."""

import math

from handfoot_harness.printing import quantity
from handfoot_harness.ratings.forfeits import heavy_loss, worst_case
from handfoot_harness.ratings.head_to_head import mean_margin
from handfoot_harness.ratings.results import (
    Pairing,
    SprtDecision,
    SprtState,
    UntilSureDecision,
    UntilSureState,
)
from handfoot_harness.ratings.scale import NORMAL, Z95, certainty
from handfoot_harness.ratings.tally import PairingTally

_SURE = 0.975
"""The certainty at which a 95% interval leaves out zero."""

_CLEAR_ERRORS = Z95 + NORMAL.inv_cdf(0.8)
"""A true gap of this many standard errors shows in four matches out of five."""

_SMALL_ELO = 20
"""The gap to plan for when the one seen is smaller."""

_FEWEST_GAMES = 10
_LEAST_EVIDENCE = 1e-6


def verdict(pairing: Pairing, tally: PairingTally, adjusted: PairingTally | None = None) -> str:
    """Return the closing sentence of a match.

    `tally` holds the games that `pairing` was computed from. `adjusted` holds them with luck-adjusted
    margins, which a verdict on points then uses.
    """
    if adjusted and (pairing.until_sure is None or pairing.until_sure.adjusted):
        tally, unit = adjusted, "luck-adjusted points a game"
    else:
        unit = "points a game"
    if pairing.sprt:
        sentence = _sprt_verdict(pairing, pairing.sprt)
    elif pairing.until_sure:
        sentence = _until_sure_verdict(pairing, pairing.until_sure, tally, unit)
    else:
        sentence = _fixed_verdict(pairing, tally, unit)
    if _wins_and_points_disagree(pairing):
        winner, scorer = _ranked(pairing, pairing.elo or 0)
        sentence += f" Wins and points disagree: {winner} wins more games, and {scorer} scores more."
    if count := pairing.forfeited_deals:
        deals = quantity(count, "deal")
        sentence += f" Forfeits count as losses, and keep {deals} out of the margin."
    if tally.margins.total and not _leads_despite_forfeits(tally):
        leader, _ = _ranked(pairing, tally.margins.total)
        sentence += (
            f" That margin favours {leader}, but not if each game that {leader} forfeited "
            f"counts as a loss by {heavy_loss(tally):,} points."
        )
    return sentence


def _leads_despite_forfeits(tally: PairingTally) -> bool:
    """Return whether the bot with the better margin keeps a lead when its forfeits count as heavy losses."""
    lead = tally.margins.total
    return lead * worst_case(tally, for_a=lead > 0).total > 0


def _certainty_of_points_lead(tally: PairingTally) -> float | None:
    """Return how sure the lead on points is. None unless it is clear also with the leader's forfeits."""
    if not _leads_despite_forfeits(tally):
        return None
    chances = []
    for sums in (tally.margins, worst_case(tally, for_a=tally.margins.total > 0)):
        margin = mean_margin(sums)
        if not (margin and margin.half_width and abs(margin.mean) > margin.half_width):
            return None
        chances.append(certainty(abs(margin.mean), margin.half_width))
    return min(chances)


def _wins_and_points_disagree(pairing: Pairing) -> bool:
    """Return whether one bot clearly wins more games while the other clearly scores more points."""
    elo, elo95, margin = pairing.elo, pairing.elo95, pairing.margin
    if not (elo and elo95 and margin and margin.half_width) or pairing.forfeited_deals:
        return False
    return elo * margin.mean < 0 and abs(elo) > elo95 and abs(margin.mean) > margin.half_width


def _fixed_verdict(pairing: Pairing, tally: PairingTally, unit: str) -> str:
    elo, elo95, los, margin = pairing.elo, pairing.elo95, pairing.los, mean_margin(tally.margins)
    if elo is None or elo95 is None or los is None or pairing.games < _FEWEST_GAMES:
        return "Too few games to tell which bot is stronger: play 100 or so."
    leader, trailer = _ranked(pairing, elo)
    lead = f"{abs(elo):,.0f} ± {elo95:,.0f} Elo"
    if max(los, 1 - los) >= _SURE:
        return f"{leader} is stronger than {trailer}, by {lead} ({_sure(los)})."

    more = _about(pairing.games * ((_CLEAR_ERRORS * elo95 / Z95 / max(abs(elo), _SMALL_ELO)) ** 2 - 1))
    if margin and (chance := _certainty_of_points_lead(tally)):
        leader, trailer = _ranked(pairing, margin.mean)
        lead = f"{abs(margin.mean):,.0f} ± {margin.half_width:,.0f} {unit}"
        return (
            f"{leader} outscores {trailer} by {lead} "
            f"({_sure(chance)}), but wins alone would take "
            f"about {more} more games to tell them apart."
        )
    if abs(elo) + elo95 < _SMALL_ELO * 1.5 or elo95 < _SMALL_ELO * Z95 / _CLEAR_ERRORS:
        return f"{pairing.a} and {pairing.b} are about level: within {abs(elo) + elo95:,.0f} Elo (95% sure)."
    if abs(elo) < _SMALL_ELO:
        return (
            f"Too close to call: {pairing.a} is {round(elo):+,} ± {elo95:,.0f} Elo against {pairing.b}, and "
            f"a gap of {_SMALL_ELO} Elo would take about {more} more games to show."
        )
    return f"Not sure yet: {leader} leads by {lead}; a gap that size takes about {more} more games to show."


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


def _until_sure_verdict(pairing: Pairing, test: UntilSureState, tally: PairingTally, unit: str) -> str:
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
    if tally.margins.total and not _leads_despite_forfeits(tally):
        return "Not sure yet: the forfeits could hide which bot is ahead on points."
    more = pairing.games * (1 / max(test.ahead, test.within, _LEAST_EVIDENCE) - 1)
    state = f"{leader} leads by {lead}" if round(test.margin) else "the points are level"
    return f"Not sure yet: {state}; expect about {_about(more)} more games."


def _ranked(pairing: Pairing, lead: float) -> tuple[str, str]:
    """Return the leading bot and the other one, given the lead of `a`."""
    return (pairing.a, pairing.b) if lead >= 0 else (pairing.b, pairing.a)


def _sure(chance: float) -> str:
    chance = max(chance, 1 - chance)
    return "over 99.9% sure" if chance > 0.999 else f"{math.floor(chance * 1000) / 10:g}% sure"


def _about(games: float) -> str:
    """Write a number of games, rounded to two significant digits and at least to tens."""
    games = max(games, 10)
    return f"{round(games, min(-1, 1 - int(math.log10(games)))):,.0f}"
