"""This module computes point margins in which a bot's forfeits count as heavy losses.

The ordinary margin leaves out every deal with a forfeit, so a bot could raise it by quitting its worst games.
A verdict on points must therefore also hold for the margins that this module computes.
"""

from handfoot import Rules
from handfoot_harness.ratings.tally import MarginSums, PairingTally

_POINTS_PER_DECK = 2000
"""About half of the most that one deck can score in a round, with every card in a clean canasta."""


def heavy_loss(pairing: PairingTally) -> int:
    """Return the number of points by which a forfeited game counts as lost.

    The rules set a minimum, because a bot that quits hides how large its losses are.
    """
    return max(least_heavy_loss(pairing.rules), 2 * pairing.widest_margin)


def least_heavy_loss(rules: Rules) -> int:
    """Return the minimum that the rules set for `heavy_loss`."""
    return rules.rounds * (_POINTS_PER_DECK * rules.decks + rules.out_bonus)


def worst_case(pairing: PairingTally, *, for_a: bool) -> MarginSums:
    """Return the margins, from the side of `a`, with each forfeit of one bot counted as a heavy loss.

    The other bot's forfeits earn it nothing, so that they cannot cancel its own: a deal that only the other
    bot forfeited stays out, and where each forfeited one game, the other's game counts as level.
    """
    loss = -heavy_loss(pairing) if for_a else heavy_loss(pairing)
    sums = pairing.margins
    for (by_a, by_b), played in pairing.forfeited_margins.items():
        if own := by_a if for_a else by_b:
            sums += played.shifted(own * loss)
    return sums
