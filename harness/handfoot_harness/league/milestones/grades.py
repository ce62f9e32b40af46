"""Work out each member's grade at each milestone, and write the grades as CSV or JSON."""

import csv
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TextIO

from handfoot_harness.league.db.milestones import Attempt, AttemptState, all_attempts
from handfoot_harness.league.db.submissions import Submission, waiting_submissions
from handfoot_harness.league.db.users import User, all_users
from handfoot_harness.report.csv_cells import guard
from handfoot_harness.store.database import Database


class GradeState(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    PENDING = "pending"
    """An upload is still waiting for its check or its games."""
    NONE = "none"
    """No version has tried the milestone."""


@dataclass(frozen=True, slots=True)
class Grade:
    """A grade is one member's result at one milestone, with the version that passed it, if any."""

    state: GradeState
    passed_by: Submission | None = None

    def to_json(self) -> dict[str, Any]:
        version = self.passed_by
        return {
            "grade": str(self.state),
            "bot": version and version.name,
            "version": version and version.version,
            "received_at": version and version.received_at,
        }


@dataclass(frozen=True)
class Grades:
    """This table has a grade for every invited user at every milestone."""

    milestones: Sequence[str]
    rows: list[tuple[User, list[Grade]]]

    @property
    def pending(self) -> int:
        return sum(grade.state is GradeState.PENDING for _, grades in self.rows for grade in grades)

    def write_csv(self, file: TextIO) -> None:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["user", *map(guard, self.milestones)])
        for user, grades in self.rows:
            cells = [
                each.state if each.state in (GradeState.PASS, GradeState.FAIL) else "" for each in grades
            ]
            table.writerow([guard(user.name), *cells])

    def to_json(self) -> dict[str, Any]:
        users = [
            {
                "name": user.name,
                "milestones": dict(zip(self.milestones, map(Grade.to_json, grades), strict=True)),
            }
            for user, grades in self.rows
        ]
        return {"format": 1, "users": users}


def read_grades(database: Database, milestones: Sequence[str], before: float = math.inf) -> Grades:
    """Grade every user, counting only the uploads that arrived before a time."""
    # In this order, a submission that is accepted between the two queries is still seen.
    waiting = {each.user for each in waiting_submissions(database) if each.received_at < before}
    attempts: defaultdict[tuple[int | None, str], list[Attempt]] = defaultdict(list)
    for attempt in all_attempts(database):
        if attempt.version.received_at < before:
            attempts[attempt.version.user, attempt.milestone.name.lower()].append(attempt)
    rows = [
        (user, [_grade(attempts[user.id, name.lower()], user.id in waiting) for name in milestones])
        for user in all_users(database)
    ]
    return Grades(milestones, rows)


def _grade(attempts: list[Attempt], has_unchecked_upload: bool) -> Grade:
    if passes := [each for each in attempts if each.state is AttemptState.PASSED]:
        return Grade(GradeState.PASS, passes[0].version)
    states = {each.state for each in attempts}
    if has_unchecked_upload or AttemptState.PLAYING in states:
        return Grade(GradeState.PENDING)
    return Grade(GradeState.FAIL if AttemptState.FAILED in states else GradeState.NONE)
