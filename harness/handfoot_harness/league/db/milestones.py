"""Read and write a league's milestones, and the attempts that versions make at them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

from handfoot_harness.league.db.submissions import (
    Submission,
    submissions_by_ids,
    unretired_versions,
)
from handfoot_harness.store.database import Database
from handfoot_harness.tournament.settings import new_seed

SETS: Final = 2
"""An attempt must reach the score in this many sets of games, one after the other."""

_JOINED: Final = (
    "attempts a JOIN milestones m ON m.id = a.milestone JOIN submissions s ON s.id = a.submission"
)


class AttemptState(StrEnum):
    PLAYING = "playing"
    """It is being played, or waits for its turn."""
    PASSED = "passed"
    FAILED = "failed"
    COPY = "copy"
    """It reached the score, but made the same choices as a sample bot."""
    CANCELLED = "cancelled"
    """An earlier version passed, the bot was retired, or the milestone was changed or removed."""


@dataclass(frozen=True, slots=True)
class Milestone:
    """A milestone asks for a score against one version of a house bot."""

    name: str
    opponent: Submission
    score: float
    games: int
    """The number of games in each set. It is even."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """An attempt is one version's games at one milestone. It has its own seed and its own range of deals."""

    id: int
    milestone: Milestone
    version: Submission
    state: AttemptState
    first_deal: int
    seed: str = field(repr=False)
    copy_of: str
    """The name of that sample bot, if the state is `COPY`."""

    def deals(self, set_index: int) -> range:
        """Return the deals of a set. Deal d is games 2d+1 and 2d+2."""
        size = self.milestone.games // 2
        return range(self.first_deal + set_index * size, self.first_deal + (set_index + 1) * size)

    def describe_copy(self) -> str:
        return f"{self.version.label} makes the same choices as the sample bot {self.copy_of}."

    @property
    def game_numbers(self) -> range:
        return range(2 * self.first_deal + 1, 2 * self.first_deal + SETS * self.milestone.games + 1)


def set_milestones(database: Database, milestones: Iterable[Milestone]) -> None:
    """Make these the current milestones, and queue the attempts that the versions now need.

    A milestone whose terms have changed is stored as a new one with the same name, and the unfinished
    attempts start again under the new terms. Passes go by name, in any letter case. The unfinished attempts
    at a milestone that is removed are kept, and go on if it comes back.
    """
    with database.transaction():
        database.execute("UPDATE milestones SET is_current = 0")
        for each in milestones:
            database.execute("UPDATE milestones SET name = ?1 WHERE name = ?1 COLLATE NOCASE", each.name)
            database.execute(
                "INSERT INTO milestones VALUES (NULL, ?, ?, ?, ?, 1) "
                "ON CONFLICT (name, opponent, score, games) DO UPDATE SET is_current = 1",
                *(each.name, each.opponent.id, each.score, each.games),
            )
        add_missing_attempts(database)
        _cancel(database, "NOT m.is_current AND m.name IN (SELECT name FROM milestones WHERE is_current)")


def add_missing_attempts(database: Database) -> None:
    """Queue an attempt for each version at each milestone that its owner had not passed when it arrived.

    Replaced versions get one too, so that no grade depends on when a milestone was added or changed.
    A cancelled attempt continues where it stopped. Call this in a transaction.
    """
    query = (
        "SELECT wanted.id, own.id FROM milestones wanted, submissions own "
        "WHERE wanted.is_current AND own.id IN (SELECT value FROM json_each(?)) "
        "AND NOT EXISTS (SELECT 1 FROM attempts "
        "WHERE milestone = wanted.id AND submission = own.id AND state != 'cancelled') "
        f"AND NOT EXISTS (SELECT 1 FROM {_JOINED} WHERE a.state = 'passed' AND m.name = wanted.name "
        "AND s.team = own.team AND s.received_at <= own.received_at) "
        "ORDER BY own.id, wanted.id"
    )
    versions = json.dumps([each.id for each in unretired_versions(database)])
    for milestone, submission in list(database.rows(query, versions)):
        last = database.row(
            f"SELECT first_deal + {SETS} * games / 2 FROM {_JOINED} ORDER BY a.id DESC LIMIT 1"
        )
        database.execute(
            "INSERT INTO attempts (milestone, submission, seed, first_deal, state) "
            "VALUES (?, ?, ?, ?, 'playing') "
            "ON CONFLICT (milestone, submission) DO UPDATE SET state = 'playing'",
            *(milestone, submission, new_seed(), last[0] if last else 0),
        )


def finish_attempt(database: Database, attempt: Attempt, *, passed: bool, copy_of: str = "") -> None:
    """Store an attempt's result. A pass cancels the owner's later attempts at that milestone."""
    state = AttemptState.COPY if copy_of else AttemptState.PASSED if passed else AttemptState.FAILED
    with database.transaction():
        statement = "UPDATE attempts SET state = ?, copy_of = ? WHERE id = ? AND state = 'playing'"
        if database.execute(statement, state, copy_of, attempt.id).rowcount and state is AttemptState.PASSED:
            later = "s.team = ? AND m.name = ? COLLATE NOCASE AND s.received_at >= ?"
            version = attempt.version
            _cancel(database, later, version.team, attempt.milestone.name, version.received_at)


def current_milestones(database: Database) -> list[Milestone]:
    """Return the milestones that the league last took from its settings."""
    rows = list(database.rows("SELECT name, opponent, score, games FROM milestones WHERE is_current"))
    return [Milestone(name, submissions_by_ids(database, id)[0], *terms) for name, id, *terms in rows]


def cancel_attempts_of_bot(database: Database, name: str) -> None:
    _cancel(database, "s.name = ?", name)


def all_attempts(database: Database) -> list[Attempt]:
    return _select(database, "1")


def unfinished_attempts(database: Database) -> list[Attempt]:
    return _select(database, "a.state = 'playing' AND m.is_current")


def attempts_of_team(database: Database, team: int) -> list[Attempt]:
    return _select(database, "s.team = ?", team)


def _cancel(database: Database, condition: str, *values: object) -> None:
    database.execute(
        "UPDATE attempts SET state = 'cancelled' "
        f"WHERE id IN (SELECT a.id FROM {_JOINED} WHERE a.state = 'playing' AND {condition})",
        *values,
    )


def _select(database: Database, condition: str, *values: object) -> list[Attempt]:
    """Return the attempts that meet an SQL condition, in the order in which their versions arrived."""
    query = (
        "SELECT a.submission, m.opponent, a.id, m.name, m.score, m.games, "
        "CASE WHEN a.state = 'playing' AND NOT m.is_current THEN 'cancelled' ELSE a.state END, "
        "first_deal, seed, copy_of "
        f"FROM {_JOINED} WHERE {condition} ORDER BY s.received_at, a.id"
    )
    rows = list(database.rows(query, *values))
    versions = {
        each.id: each for each in submissions_by_ids(database, *{id for row in rows for id in row[:2]})
    }
    return [
        Attempt(
            id, Milestone(name, versions[opponent], score, games), versions[own], AttemptState(state), *rest
        )
        for own, opponent, id, name, score, games, state, *rest in rows
    ]
