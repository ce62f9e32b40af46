"""This module runs a review: it prices every decision on all cores, and then confirms the examples."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from enum import Enum, auto
from operator import methodcaller
from typing import Any, Final, TypeAlias

from handfoot_harness import arguments
from handfoot_harness.evaluation.values import check_reach
from handfoot_harness.executors.selection import check_jobs
from handfoot_harness.executors.workers import map_in_workers
from handfoot_harness.machine.event_loop import run_trio
from handfoot_harness.machine.resources import worker_limit
from handfoot_harness.reviews.cache import ReviewCache, game_key
from handfoot_harness.reviews.defaults import DEFAULT_MAX_GAMES
from handfoot_harness.reviews.game_review import game_candidates, one_for_each_step
from handfoot_harness.reviews.game_selection import Selection, select_games
from handfoot_harness.reviews.jobs import Job, SeatJob
from handfoot_harness.reviews.leaks import ReviewedSeat, example_candidates, summarize_bot, with_examples
from handfoot_harness.reviews.pricing.alternative import Alternative, open_alternative
from handfoot_harness.reviews.pricing.differences import SeatReview
from handfoot_harness.reviews.proposals import collect_proposals
from handfoot_harness.reviews.results import Example, GameReview, Review
from handfoot_harness.reviews.win_chances import turning_points, win_chances
from handfoot_harness.tournament.trust import sandbox_for

_MIN_JOBS_FOR_WORKERS: Final = 16
"""Fewer jobs than this are done before worker processes would have started."""


class ReviewStage(Enum):
    """The stages of a review. Only a review with an alternative has the first."""

    ASKING = auto()
    PRICING = auto()
    CONFIRMING = auto()


OnProgress: TypeAlias = Callable[[ReviewStage, int, int], None]
"""A function that gets the stage, the jobs done and the jobs in all. Cached results are not counted."""


def review(
    source: str | os.PathLike[str],
    *,
    bot: str | None = None,
    game: int | None = None,
    alternative: str | os.PathLike[str] | None = None,
    trust_bots: bool = False,
    max_games: int = DEFAULT_MAX_GAMES,
    jobs: int | None = None,
) -> Review:
    """Do what `handfoot review` does, and return the results. docs/review.md describes them."""
    return review_source(
        arguments.path("source", source),
        bot=None if bot is None else arguments.text("bot", bot),
        game=None if game is None else arguments.whole_number("game", game),
        alternative=None if alternative is None else arguments.path("alternative", alternative),
        trust_bots=arguments.switch("trust_bots", trust_bots),
        max_games=arguments.whole_number("max_games", max_games),
        jobs=None if jobs is None else arguments.whole_number("jobs", jobs),
    )


def review_source(
    source: str,
    *,
    bot: str | None = None,
    game: int | None = None,
    alternative: str | None = None,
    trust_bots: bool = False,
    max_games: int = DEFAULT_MAX_GAMES,
    jobs: int | None = None,
    on_progress: OnProgress = lambda *_: None,
) -> Review:
    """Review the games of a run, a league or a file of records. The same games give the same review."""
    check_jobs(jobs)
    bots = [] if alternative is None else [alternative]
    sandbox = sandbox_for(bots, sandbox=False, build_network=False, trust_bots=trust_bots)
    selection = select_games(source, bot, game, max_games)
    for each in selection.games:
        check_reach(each.record.rules)
    opened = (
        nullcontext() if alternative is None else open_alternative(alternative, sandbox, selection.run_seed)
    )
    with opened as proposer, ReviewCache() as cache:
        return _review(selection, proposer, _JobRunner(cache, jobs or worker_limit(), on_progress))


def review_selection(selection: Selection) -> Review:
    """Review games that are chosen already, in this thread alone."""
    with ReviewCache() as cache:
        return _review(selection, None, _JobRunner(cache, 1, lambda *_: None))


class _JobRunner:
    """This runs the jobs whose results are not cached, and stores each result as soon as it arrives."""

    def __init__(self, cache: ReviewCache, workers: int, on_progress: OnProgress) -> None:
        self._cache, self._workers, self._on_progress = cache, workers, on_progress

    def run(self, stage: ReviewStage, jobs: Sequence[Job]) -> list[Any]:
        """Return the result of each job, in order."""
        results = {job.key: self._cache.get(job.key) for job in jobs}
        missing = self._with_proposals([*{job.key: job for job in jobs if results[job.key] is None}.values()])
        numbered = enumerate(missing, start=1)

        def store(result: Any) -> None:
            done, job = next(numbered)
            results[job.key] = result
            self._cache.put(job.key, result)
            self._on_progress(stage, done, len(missing))

        if missing:
            self._on_progress(stage, 0, len(missing))
        if len(missing) < _MIN_JOBS_FOR_WORKERS or self._workers == 1:
            for job in missing:
                store(job.run())
        else:
            run_trio(map_in_workers, methodcaller("run"), missing, store, self._workers)
        return [results[job.key] for job in jobs]

    def _with_proposals(self, jobs: Sequence[Job]) -> Sequence[Job]:
        """Return the jobs of one stage, with the plans of their alternative if they need those."""
        seats = [job for job in jobs if isinstance(job, SeatJob)]
        if not (seats and (alternative := seats[0].alternative)):
            return jobs

        def on_done(count: int) -> None:
            self._on_progress(ReviewStage.ASKING, count, len(seats))

        on_done(0)
        processes = 1 if len(seats) < _MIN_JOBS_FOR_WORKERS else self._workers
        asked = [(job.record, job.seat) for job in seats]
        found = run_trio(collect_proposals, alternative, asked, processes, on_done)
        return [replace(job, proposals=plans) for job, plans in zip(seats, found, strict=True)]


def _review(selection: Selection, alternative: Alternative | None, runner: _JobRunner) -> Review:
    seats = _price_seats(selection, alternative, runner)
    bots = [summarize_bot(name, own) for name, own in seats.items()]
    is_one_game = len(selection.games) == 1
    if is_one_game:
        jobs = [
            job for own in seats.values() for seat in own for job in game_candidates(seat.job, seat.review)
        ]
    else:
        jobs = [job for bot in bots for job in example_candidates(bot, seats[bot.name])]
    examples = [
        Example(job.source.record, mistake)
        for job, result in zip(jobs, runner.run(ReviewStage.CONFIRMING, jobs), strict=True)
        if (mistake := job.read(result))
    ]
    game = None
    if is_one_game:
        record = selection.games[0].record
        chances = win_chances(record)
        mistakes = tuple(
            Example(record, each) for each in one_for_each_step(each.mistake for each in examples)
        )
        game = GameReview(record, mistakes, tuple(turning_points(record, chances)), tuple(chances))
    bots = sorted((with_examples(bot, examples) for bot in bots), key=lambda bot: (bot.loss, bot.name))
    return Review(selection, tuple(bots), alternative.bot.name if alternative else None, game)


def _price_seats(
    selection: Selection, alternative: Alternative | None, runner: _JobRunner
) -> dict[str, list[ReviewedSeat]]:
    """Price every decision of the chosen bots, and return their seats by the bot's name."""
    pending = []
    for game in selection.games:
        key = game_key(game.record)
        seats = [seat for seat, name in enumerate(game.names) if name in game.bots]
        pending += [(game, SeatJob(game.record, key, seat, alternative)) for seat in seats]
    results = runner.run(ReviewStage.PRICING, [job for _, job in pending])
    by_name = defaultdict(list)
    for (game, job), result in zip(pending, results, strict=True):
        by_name[game.names[job.seat]].append(ReviewedSeat(game, job, SeatReview.from_json(result)))
    return by_name
