"""Work out each member's grade at each milestone, and write the grades as CSV or JSON."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Final, TextIO

from handfoot_files.csv_cells import guard
from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.milestones import (
    Attempt,
    AttemptState,
    all_attempts,
    attempts_of_team,
    current_milestones,
)
from handfoot_harness.league.db.submissions import (
    Submission,
    SubmissionStatus,
    active_versions,
    all_submissions,
    unretired_versions,
)
from handfoot_harness.league.db.teams import FormerMembership, former_memberships
from handfoot_harness.league.db.users import User, all_users
from handfoot_harness.league.milestones.definitions import find_opponent
from handfoot_harness.league.settings import FILE_NAME, MilestoneSettings
from handfoot_harness.printing import quantity
from handfoot_harness.store.database import Database

_UNDECIDED: Final = "an upload is waiting for its check or its games. Keep the league running, and ask again"
_REJECTED: Final = "every upload was rejected by the check"
_RETIRED: Final = "the bot was retired before it had finished the milestone"


class GradeState(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    COPY = "copy"
    """A version reached the score, but made the same choices as a sample bot."""
    PENDING = "pending"
    """An upload is still waiting for its check or its games."""
    NONE = "none"
    """No version has tried the milestone, and none will."""


@dataclass(frozen=True, slots=True)
class Grade:
    """A grade is one member's result at one milestone."""

    state: GradeState
    attempt: Attempt | None = None
    """The attempt that passed, or that was a copy."""
    why_empty: str = ""
    """Why the cell is empty, although the member has submitted something."""

    @property
    def cell(self) -> str:
        return "" if self.state in (GradeState.PENDING, GradeState.NONE) else self.state

    def to_json(self) -> dict[str, Any]:
        version = self.attempt and self.attempt.version
        return {
            "grade": str(self.state),
            "bot": version and version.name,
            "version": version and version.version,
            "received_at": version and version.received_at,
            "copy_of": self.attempt and (self.attempt.copy_of or None),
            "reason": self.why_empty or None,
        }


@dataclass(frozen=True)
class Grades:
    """This table has a grade for every invited user at every milestone."""

    milestones: Sequence[str]
    rows: list[tuple[User, list[Grade]]]

    def explain(self) -> Iterator[str]:
        """Yield a sentence for each copy, and for each reason why members who submitted have empty cells."""
        empty: defaultdict[tuple[str, Grade], list[str]] = defaultdict(list)
        for user, grades in self.rows:
            for milestone, grade in zip(self.milestones, grades, strict=True):
                if grade.attempt and grade.attempt.copy_of:
                    yield f"Copy: {user.name} at {milestone}. {grade.attempt.describe_copy()}"
                elif grade.why_empty:
                    empty[milestone, grade].append(user.name)
        for (milestone, grade), names in empty.items():
            head = "Not decided yet" if grade.state is GradeState.PENDING else "Left empty"
            cells = f"{quantity(len(names), 'grade')} at {milestone} ({', '.join(names)})"
            yield f"{head}: {cells}, because {grade.why_empty}."

    def write_csv(self, file: TextIO) -> None:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["user", *map(guard, self.milestones)])
        table.writerows([guard(user.name), *(each.cell for each in grades)] for user, grades in self.rows)

    def to_json(self) -> dict[str, Any]:
        users = [
            {
                "name": user.name,
                "team": user.team_name,
                "milestones": dict(zip(self.milestones, map(Grade.to_json, grades), strict=True)),
            }
            for user, grades in self.rows
        ]
        return {"format": 1, "users": users}


def read_grades(database: Database, milestones: Sequence[str], before: float = math.inf) -> Grades:
    """Grade every user by their team, counting only the uploads that arrived before a time."""
    # In this order, a submission that is accepted between the queries is still seen.
    uploads: defaultdict[int | None, list[Submission]] = defaultdict(list)
    for upload in all_submissions(database):
        if upload.received_at < before and not upload.is_remote:
            uploads[upload.team].append(upload)
    unretired = {each.id for each in unretired_versions(database)}
    attempts: defaultdict[tuple[int | None, str], list[Attempt]] = defaultdict(list)
    for attempt in all_attempts(database):
        if attempt.version.received_at < before and attempt.state is not AttemptState.CANCELLED:
            attempts[attempt.version.team, attempt.milestone.name.lower()].append(attempt)
    memberships: defaultdict[int, list[FormerMembership]] = defaultdict(list)
    for membership in former_memberships(database):
        memberships[membership.user].append(membership)

    def grade(user: User, name: str) -> Grade:
        kept = [
            each for old in memberships[user.id] for each in attempts[old.team, name] if is_kept(each, old)
        ]
        return _grade(uploads[user.team], unretired, [*kept, *attempts[user.team, name]])

    rows = [(user, [grade(user, name.lower()) for name in milestones]) for user in all_users(database)]
    return Grades(milestones, rows)


def is_kept(attempt: Attempt, membership: FormerMembership) -> bool:
    """Return whether this is a pass that a user keeps after leaving a team: it was uploaded in their time."""
    version = attempt.version
    is_in_their_time = membership.joined_at <= version.received_at <= membership.left_at
    return attempt.state is AttemptState.PASSED and version.team == membership.team and is_in_their_time


def _grade(uploads: list[Submission], unretired: set[int], attempts: list[Attempt]) -> Grade:
    if passes := [each for each in attempts if each.state is AttemptState.PASSED]:
        return Grade(GradeState.PASS, passes[0])
    untried = unretired - {each.version.id for each in attempts}
    is_waiting = any(each.state is SubmissionStatus.WAITING or each.id in untried for each in uploads)
    if is_waiting or any(each.state is AttemptState.PLAYING for each in attempts):
        return Grade(GradeState.PENDING, why_empty=_UNDECIDED)
    if copies := [each for each in attempts if each.state is AttemptState.COPY]:
        return Grade(GradeState.COPY, copies[-1])
    if attempts:
        return Grade(GradeState.FAIL)
    if uploads:
        return Grade(
            GradeState.NONE, why_empty=_RETIRED if any(each.version for each in uploads) else _REJECTED
        )
    return Grade(GradeState.NONE)


def kept_passes(database: Database, user: User) -> list[Attempt]:
    """Return the passes that a user has from their earlier teams."""
    earlier = [each for each in former_memberships(database) if each.user == user.id]
    return [each for old in earlier for each in attempts_of_team(database, old.team) if is_kept(each, old)]


def explain_unplayed(database: Database, wanted: Sequence[MilestoneSettings]) -> Iterator[str]:
    """Yield a sentence for each milestone that the league does not play as its settings say."""
    if not wanted:
        yield f"There are no milestones. Add some with [[milestones]] in {FILE_NAME}."
    if not active_versions(database):  # it has never been served, so it has no house bots and no uploads
        return
    current = current_milestones(database)
    for each in wanted:
        try:
            if find_opponent(database, each) not in current:
                yield (
                    f"The league has not applied the milestone {each.name} as it is in {FILE_NAME} now. "
                    "It does so while it runs, if every milestone there is correct."
                )
        except UsageError as error:
            yield f"Warning: {FILE_NAME}: {error} Until then, the league applies no change to its milestones."
