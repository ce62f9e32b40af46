"""Read and write submissions and the logs of their checks. Every list has the oldest first."""

import json
from dataclasses import dataclass
from enum import StrEnum

from handfoot_harness.league.db.users import HOUSE, User
from handfoot_harness.store.database import Database


class SubmissionStatus(StrEnum):
    WAITING = "waiting"
    """To be built and checked."""
    REJECTED = "rejected"
    ACTIVE = "active"
    REPLACED = "replaced"
    RETIRED = "retired"


@dataclass(frozen=True, slots=True)
class Submission:
    """A submission is one upload of a bot. Once it is accepted, it is also called a version."""

    id: int
    team: int | None
    """None for a house bot."""
    sender: int | None
    """The user who uploaded it."""
    owner: str
    """The team's name."""
    name: str
    version: int | None
    """From 1 for each name, once accepted."""
    hash: str
    state: SubmissionStatus
    received_at: float
    evaluator: bool
    """Whether it was allowed the evaluator when it was accepted. It keeps that permission."""
    is_remote: bool = False
    """Whether it plays from its owner's machine. The league then has none of its code."""

    @property
    def label(self) -> str:
        """Return `NAME@VERSION`, which is what records call this version. Names cannot contain `@`."""
        return f"{self.name}@{self.version}"


def all_submissions(database: Database) -> list[Submission]:
    return _select(database, "1")


def submissions_by_ids(database: Database, *ids: int) -> list[Submission]:
    return _select(database, "s.id IN (SELECT value FROM json_each(?))", json.dumps(ids))


def waiting_submissions(database: Database) -> list[Submission]:
    return _select(database, "state = 'waiting'")


def active_versions(database: Database) -> list[Submission]:
    """Return the versions that are on the ladder, house bots included."""
    return _select(database, "state = 'active'")


def waiting_or_active(database: Database) -> list[Submission]:
    return _select(database, "state IN ('waiting', 'active')")


def all_versions(database: Database) -> list[Submission]:
    """Return every submission that was ever accepted."""
    return _select(database, "version IS NOT NULL")


def unretired_versions(database: Database) -> list[Submission]:
    """Return the uploaded versions that are active, or were replaced since their bot was last retired."""
    retired = "SELECT 1 FROM submissions r WHERE r.name = s.name AND r.id >= s.id AND r.state = 'retired'"
    return _select(database, f"team IS NOT NULL AND version AND NOT is_remote AND NOT EXISTS ({retired})")


def unrejected_submissions(database: Database) -> list[Submission]:
    return _select(database, "state != 'rejected'")


def submissions_of_team(database: Database, team: int) -> list[Submission]:
    return _select(database, "team = ?", team)


def submissions_named(database: Database, name: str) -> list[Submission]:
    """Return the submissions under a bot's name, in any letter case, whoever sent them."""
    return _select(database, "s.name = ?", name)


def count_waiting(database: Database) -> int:
    return int(database.row("SELECT count(*) FROM submissions WHERE state = 'waiting'")[0])


def count_waiting_before(database: Database, id: int) -> int:
    return int(database.row("SELECT count(*) FROM submissions WHERE state = 'waiting' AND id < ?", id)[0])


def add_submission(
    database: Database,
    user: User | None,
    name: str,
    hash: str,
    received_at: float,
    *,
    is_remote: bool = False,
) -> Submission:
    """Store a new submission, which waits for its check. A house bot has no user."""
    statement = (
        "INSERT INTO submissions (user, team, name, hash, state, received_at, is_remote) "
        "VALUES (?, ?, ?, ?, 'waiting', ?, ?)"
    )
    values = user and user.id, user and user.team, name, hash, received_at, is_remote
    id = database.execute(statement, *values).lastrowid
    return _select(database, "s.id = ?", id)[0]


def set_state(database: Database, submission: Submission, state: SubmissionStatus) -> None:
    database.execute("UPDATE submissions SET state = ? WHERE id = ?", state, submission.id)


def activate(database: Database, submission: Submission, *, evaluator: bool) -> None:
    """Make a submission its bot's next version, in place of the active one. Call it in a transaction."""
    database.execute(
        "UPDATE submissions SET state = 'replaced' WHERE name = ? AND state = 'active'", submission.name
    )
    database.execute(
        "UPDATE submissions SET state = 'active', evaluator = ?, "
        "version = (SELECT coalesce(max(version), 0) + 1 FROM submissions WHERE name = ?) WHERE id = ?",
        evaluator,
        submission.name,
        submission.id,
    )


def check_log(database: Database, submission: Submission) -> str:
    row = database.row("SELECT text FROM check_logs WHERE submission = ?", submission.id)
    return row[0] if row else ""


def add_check_log(database: Database, submission: Submission, text: str) -> None:
    database.execute("INSERT INTO check_logs VALUES (?, ?)", submission.id, text)


def delete_old_check_logs(database: Database, team: int | None, keep: int) -> None:
    """Delete the logs of a team's past submissions, except for the latest `keep`."""
    database.execute(
        "DELETE FROM check_logs WHERE submission IN "
        "(SELECT id FROM submissions WHERE team = ? AND state NOT IN ('waiting', 'active') "
        "ORDER BY id DESC LIMIT -1 OFFSET ?)",
        team,
        keep,
    )


def _select(database: Database, condition: str, *values: object) -> list[Submission]:
    """Return the submissions that meet a condition, which is SQL over the table `s`."""
    query = (
        "SELECT s.id, team, user, t.name, s.name, version, hash, state, received_at, evaluator, is_remote "
        f"FROM submissions s LEFT JOIN teams t ON t.id = team WHERE {condition} ORDER BY s.id"
    )
    return [
        Submission(
            id,
            team,
            sender,
            owner or HOUSE,
            name,
            version,
            hash,
            SubmissionStatus(state),
            at,
            *map(bool, flags),
        )
        for id, team, sender, owner, name, version, hash, state, at, *flags in database.rows(query, *values)
    ]
