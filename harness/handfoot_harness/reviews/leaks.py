"""This module adds up the costs of a bot's moves to its leaks, and chooses candidates for their examples."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Final

from handfoot import Record
from handfoot_harness.ratings.scale import t95
from handfoot_harness.reviews.game_selection import ChosenGame
from handfoot_harness.reviews.jobs import ConfirmationJob, SeatJob
from handfoot_harness.reviews.pricing.differences import SeatReview
from handfoot_harness.reviews.pricing.kinds import LeakKind
from handfoot_harness.reviews.pricing.mistakes import MIN_COST
from handfoot_harness.reviews.results import BotReview, Example, Leak

MAX_EXAMPLES: Final = 3
_CANDIDATES_FOR_A_CLEAR_LEAK: Final = 5
_CANDIDATES_FOR_ANOTHER_LEAK: Final = 2


@dataclass(frozen=True, slots=True)
class ReviewedSeat:
    """One seat of one game, after the first pricing of its moves."""

    game: ChosenGame
    job: SeatJob
    review: SeatReview

    @property
    def deal(self) -> str:
        """Return a key that the games of one deal share. Their losses are not independent."""
        return self.game.record.rounds[0].deck


def summarize_bot(name: str, seats: Sequence[ReviewedSeat]) -> BotReview:
    """Return a bot's loss and its leaks, still without examples."""
    # A bot with seats in both teams has played the game twice.
    sides = {(id(seat.game), seat.job.seat % 2): seat.deal for seat in seats}
    games_by_deal = Counter(sides.values())
    totals: defaultdict[str, float] = defaultdict(float)
    by_kind: defaultdict[LeakKind, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    counts = Counter[LeakKind]()
    for seat in seats:
        for difference in seat.review.differences:
            totals[seat.deal] += difference.cost
            by_kind[difference.kind][seat.deal] += difference.cost
            counts[difference.kind] += 1
    leaks = [
        Leak(kind, *_mean_a_game(costs, games_by_deal), round(counts[kind] / len(sides), 2), ())
        for kind, costs in by_kind.items()
    ]
    choices = sum(seat.review.choices for seat in seats)
    agreement = round(sum(seat.review.agreed for seat in seats) / choices, 4) if choices else None
    leaks.sort(key=lambda leak: (-leak.loss, leak.kind))
    return BotReview(name, len(sides), *_mean_a_game(totals, games_by_deal), agreement, tuple(leaks))


def _mean_a_game(costs: Mapping[str, float], games_by_deal: Counter[str]) -> tuple[float, float | None]:
    """Return the mean cost a game and the half-width of its 95% interval, with each deal as one sample."""
    games, deals = games_by_deal.total(), len(games_by_deal)
    mean = math.fsum(costs.values()) / games
    if deals == 1:
        return round(mean, 1), None
    squares = math.fsum((costs.get(deal, 0) - mean * count) ** 2 for deal, count in games_by_deal.items())
    return round(mean, 1), round(t95(deals - 1) * math.sqrt(squares * deals / (deals - 1)) / games, 1)


def example_candidates(bot: BotReview, seats: Sequence[ReviewedSeat]) -> list[ConfirmationJob]:
    """Return jobs for the most promising moves of each leak. Each comes from a different round."""
    jobs: list[ConfirmationJob] = []
    for leak in bot.leaks:
        limit = _CANDIDATES_FOR_A_CLEAR_LEAK if leak.is_clear else _CANDIDATES_FOR_ANOTHER_LEAK
        sign = -1 if leak.loss < 0 and seats[0].job.alternative else 1
        moves = [
            (seat, difference)
            for seat in seats
            for difference in seat.review.differences
            if difference.kind is leak.kind
            and sign * difference.ranking_cost >= MIN_COST
            and seat.game.can_be_opened
        ]
        by_round: dict[tuple[str, int], ConfirmationJob] = {}
        for seat, difference in sorted(moves, key=lambda move: -abs(move[1].ranking_cost)):
            if len(by_round) == limit:
                break
            key = seat.job.game_key, _round_of(seat.game.record, difference.step)
            by_round.setdefault(key, ConfirmationJob(seat.job, difference))
        jobs += by_round.values()
    return jobs


def _round_of(record: Record, step: int) -> int:
    return bisect_right(list(accumulate(1 + len(each.actions) for each in record.rounds)), step)


def with_examples(bot: BotReview, examples: Iterable[Example]) -> BotReview:
    """Return a bot's review with the costliest of its examples in each leak."""
    own = sorted(
        (each for each in examples if each.name == bot.name), key=lambda each: -abs(each.mistake.cost)
    )
    leaks = (
        replace(leak, examples=tuple(each for each in own if each.mistake.kind is leak.kind)[:MAX_EXAMPLES])
        for leak in bot.leaks
    )
    return replace(bot, leaks=tuple(leaks))
