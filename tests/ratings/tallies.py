"""Short ways to write down games."""

from handfoot_harness.ratings import Outcome, Tally

SCORES_OF_DEAL = [(0, 0), (0, 0.5), (1, 0), (0.5, 1), (1, 1)]


def tally_of(outcomes, names=()):
    tally = Tally(names)
    for outcome in outcomes:
        tally.add(outcome)
    return tally


def of_games(*rows):
    """Each row is a, b, wins, draws, losses."""
    return tally_of(
        Outcome(a, b, score)
        for a, b, *counts in rows
        for score, count in zip((1, 0.5, 0), counts, strict=True)
        for _ in range(count)
    )


def of_deals(pentanomial):
    deals = [scores for scores, count in zip(SCORES_OF_DEAL, pentanomial, strict=True) for _ in range(count)]
    return tally_of(Outcome("ada", "bo", one, deal) for deal, scores in enumerate(deals) for one in scores)


def with_margins(deals):
    """The games of ada against bo, from each deal's two margins."""
    return [
        Outcome("ada", "bo", 0.5 if margin == 0 else int(margin > 0), deal, margin)
        for deal, margins in enumerate(deals)
        for margin in margins
    ]
