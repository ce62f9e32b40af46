"""Read a version's leaks from its stored review, and compare them with those of the version before."""

import math
from dataclasses import dataclass
from typing import Any

from handfoot_harness.league.db.reviews import latest_reviews
from handfoot_harness.league.db.submissions import Submission, submissions_by_ids
from handfoot_harness.reviews.mistake_wording import LEAK_WORDS, LeakWords
from handfoot_harness.reviews.pricing.kinds import LeakKind
from handfoot_harness.store.database import Database


@dataclass(frozen=True, slots=True)
class Points:
    """These are points a game, with the half-width of their 95% interval if it is known."""

    value: float
    half_width: float | None

    @property
    def is_clear(self) -> bool:
        return self.half_width is not None and abs(self.value) > self.half_width

    def minus(self, other: "Points") -> "Points":
        if self.half_width is None or other.half_width is None:
            return Points(self.value - other.value, None)
        return Points(self.value - other.value, math.hypot(self.half_width, other.half_width))


@dataclass(frozen=True, slots=True)
class LeakRow:
    words: LeakWords
    loss: Points
    change: Points | None
    per_game: float
    examples: list[tuple[int, int, str]]
    """The game, the step and the description of each."""


@dataclass(frozen=True, slots=True)
class VersionReview:
    games: int
    loss: Points
    leaks: list[LeakRow]
    """The costliest first. One that only the earlier version had is listed too."""
    earlier: Submission | None
    change: Points | None


def read_review(database: Database, version: Submission) -> VersionReview | None:
    """Return a version's review, or None if it has none yet."""
    found = latest_reviews(database, version)
    if not found or found[0][0] != version.id:
        return None
    now, before = found[0][1], found[1][1] if found[1:] else None
    leaks, old_leaks = _by_kind(now), _by_kind(before)
    rows = [
        LeakRow(
            LEAK_WORDS[kind],
            loss := _loss(leak := leaks.get(kind, {})),
            loss.minus(_loss(old_leaks.get(kind, {}))) if before else None,
            leak.get("per_game", 0),
            now["examples"].get(kind, []),
        )
        for kind in leaks | old_leaks
    ]
    return VersionReview(
        now["games"],
        _loss(now),
        sorted(rows, key=lambda row: -row.loss.value),
        submissions_by_ids(database, found[1][0])[0] if before else None,
        _loss(now).minus(_loss(before)) if before else None,
    )


def _by_kind(review: Any) -> dict[LeakKind, dict[str, Any]]:
    return {LeakKind(each["kind"]): each for each in review["leaks"]} if review else {}


def _loss(figures: dict[str, Any]) -> Points:
    return Points(figures.get("loss", 0), figures.get("loss95", 0))
