"""This module defines the two units of work in a review. Each can be cached, and run in a worker process."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from handfoot import Record
from handfoot_harness.reviews.cache import ReviewCache
from handfoot_harness.reviews.pricing.alternative import Alternative, Proposals, compare_with_proposals
from handfoot_harness.reviews.pricing.decisions import decisions
from handfoot_harness.reviews.pricing.differences import Difference, compare_with_evaluator
from handfoot_harness.reviews.pricing.mistakes import Mistake, confirm


@dataclass(frozen=True, slots=True)
class SeatJob:
    """The job of pricing every decision of one seat in one game. Its result is a `SeatReview` as JSON."""

    record: Record
    game_key: str
    seat: int
    alternative: Alternative | None = None
    proposals: Proposals = ()
    """The alternative's plans. They are collected only if the result is not cached."""

    @property
    def key(self) -> str:
        other = self.alternative
        suffix = f"/{other.bot.hash}/{other.seed(self.record, self.seat)}" if other else ""
        return f"{self.game_key}/{self.seat}{suffix}"

    def run(self) -> Any:
        if self.alternative:
            return compare_with_proposals(self.record, self.seat, self.proposals).to_json()
        return compare_with_evaluator(decisions(self.record, [self.seat])).to_json()


@dataclass(frozen=True, slots=True)
class ConfirmationJob:
    """The job of pricing one difference with many samples. `read` turns its result into a mistake."""

    source: SeatJob
    difference: Difference

    @property
    def key(self) -> str:
        plans = (",".join(plan) for plan in (self.difference.played, self.difference.better))
        return f"{self.source.game_key}/{self.difference.step}/{self.difference.kind}/{'/'.join(plans)}"

    def run(self) -> Any:
        mistake = confirm(self.source.record, self.source.seat, self.difference)
        return mistake.to_json() if mistake else {}

    def read(self, result: Any) -> Mistake | None:
        """Return the confirmed mistake, if any. Only another bot's move is shown for being worse."""
        is_shown = result and (result["cost"] > 0 or self.source.alternative)
        return Mistake.from_json(result) if is_shown else None


Job: TypeAlias = SeatJob | ConfirmationJob


def run_cached(job: Job, cache: ReviewCache) -> Any:
    """Return a job's result from the cache, or else run the job in this thread and store its result."""
    result = cache.get(job.key)
    if result is None:
        result = job.run()
        cache.put(job.key, result)
    return result
