"""This module finds the few moves that mattered in one game."""

from collections.abc import Iterable
from typing import Final

from handfoot import Record, View, steps
from handfoot_harness.reviews.cache import ReviewCache, game_key
from handfoot_harness.reviews.jobs import ConfirmationJob, SeatJob, run_cached
from handfoot_harness.reviews.pricing.differences import SeatReview
from handfoot_harness.reviews.pricing.mistakes import MIN_COST, Mistake

_CANDIDATES_PER_SEAT: Final = 8


def game_mistakes(
    record: Record,
    seats: Iterable[int] | None = None,
    *,
    also_step: int | None = None,
) -> list[Mistake]:
    """Return the clear mistakes of these seats, in the order of play. The default is every seat.

    Only each seat's most promising differences are examined, and any at `also_step`. That takes two or three
    seconds in this thread, mostly without the GIL, and is then cached. The record must follow the rules.
    """
    key = game_key(record)
    found: list[Mistake] = []
    with ReviewCache() as cache:
        for seat in range(record.rules.players) if seats is None else seats:
            source = SeatJob(record, key, seat)
            for job in game_candidates(source, SeatReview.from_json(run_cached(source, cache)), also_step):
                found += filter(None, [job.read(run_cached(job, cache))])
    return one_for_each_step(found)


def views_before(record: Record, mistakes: Iterable[Mistake]) -> dict[int, View]:
    """Return what the seat saw before each mistake, by step."""
    wanted = {each.step for each in mistakes}
    return {step.number: step.view for step in steps(record) if step.number in wanted}


def game_candidates(
    source: SeatJob, review: SeatReview, also_step: int | None = None
) -> list[ConfirmationJob]:
    """Return a job for each of a seat's differences that may turn out to matter."""
    sizes = {
        each: abs(each.ranking_cost) if source.alternative else each.ranking_cost
        for each in review.differences
    }
    ranked = sorted(sizes, key=lambda each: -sizes[each])
    limit = _CANDIDATES_PER_SEAT * 4 // source.record.rules.players
    return [
        ConfirmationJob(source, each)
        for rank, each in enumerate(ranked)
        if (rank < limit and sizes[each] >= MIN_COST) or (each.step == also_step and sizes[each] > 0)
    ]


def one_for_each_step(mistakes: Iterable[Mistake]) -> list[Mistake]:
    """Return the costliest mistake of each step, in the order of play. A discard can be wrong in two ways."""
    by_step = {each.step: each for each in sorted(mistakes, key=lambda each: abs(each.cost))}
    return [by_step[step] for step in sorted(by_step)]
