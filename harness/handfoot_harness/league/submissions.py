"""Every submission, from its arrival to the day it leaves the ladder. One that is accepted is a version."""

import math
import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from handfoot_harness.errors import UsageError
from handfoot_harness.league.deadline import refuse_after_deadline
from handfoot_harness.league.refusals import Cause, RefusedError
from handfoot_harness.league.users import HOUSE, User, user_by_id
from handfoot_harness.store.database import Database
from handfoot_harness.textfiles import nearest

LOG_LIMIT: Final = 100_000
"""Characters of a check's log. The end is kept, as that is where the verdict is."""

LOGS_KEPT: Final = 20
"""For each user."""

_HOUR: Final = 3600


class State(StrEnum):
    WAITING = "waiting"
    """To be built and checked."""
    REJECTED = "rejected"
    ACTIVE = "active"
    REPLACED = "replaced"
    RETIRED = "retired"


@dataclass(frozen=True, slots=True)
class Submission:
    id: int
    user: int | None
    """None for a house bot."""
    owner: str
    name: str
    version: int | None
    """From 1 for each name, once accepted."""
    hash: str
    state: State
    received_at: float

    @property
    def label(self) -> str:
        """What records call this version. No name has an @."""
        return f"{self.name}@{self.version}"


def split_label(label: str) -> tuple[str, int | None]:
    """The name and the version. A final's records have the name alone."""
    name, _, version = label.partition("@")
    return name, int(version) if version else None


def select(ledger: Database, condition: str = "1", *values: object) -> list[Submission]:
    """Oldest first. `condition` is SQL over the table `s`."""
    query = (
        "SELECT s.id, user, u.name, s.name, version, hash, state, received_at "
        f"FROM submissions s LEFT JOIN users u ON u.id = user WHERE {condition} ORDER BY s.id"
    )
    return [
        Submission(id, user, owner or HOUSE, name, version, hash, State(state), received_at)
        for id, user, owner, name, version, hash, state, received_at in ledger.rows(query, *values)
    ]


def count_waiting(ledger: Database) -> int:
    return int(ledger.row("SELECT count(*) FROM submissions WHERE state = 'waiting'")[0])


def own_submission(ledger: Database, user: User, id: int) -> Submission:
    if found := select(ledger, "s.id = ? AND user = ?", min(id, 2**63 - 1), user.id):
        return found[0]
    raise RefusedError(Cause.NOT_FOUND, f"You have no submission number {id}.")


def check_log(ledger: Database, submission: Submission) -> str:
    row = ledger.row("SELECT text FROM check_logs WHERE submission = ?", submission.id)
    return row[0] if row else ""


def count_upload(ledger: Database, user: User, per_hour: int) -> None:
    """Uploads count, not submissions: an archive that is refused has cost the league as much."""
    now = time.time()
    with ledger.transaction() as connection:
        refuse_after_deadline(ledger, now)
        connection.execute("DELETE FROM uploads WHERE at <= ?", [now - _HOUR])
        times = [at for (at,) in ledger.rows("SELECT at FROM uploads WHERE user = ? ORDER BY at", user.id)]
        if len(times) >= per_hour:
            minutes = math.ceil((times[-per_hour] + _HOUR - now) / 60)
            raise RefusedError(
                Cause.TOO_OFTEN,
                f"You have reached the limit of {per_hour:,} uploads in an hour. Try again in {minutes} min.",
            )
        connection.execute("INSERT INTO uploads VALUES (?, ?)", (user.id, now))


def claim_name(ledger: Database, user: User, name: str, bots_per_user: int) -> str:
    """Returns the name as it was first spelt. It belongs for ever to the first user who passes with it."""
    earlier = select(ledger, "s.name = ? AND state != 'rejected'", name)
    if earlier and earlier[0].user != user.id:
        raise RefusedError(
            Cause.NOT_YOURS,
            f"The name {earlier[0].name} belongs to another owner's bot. Give yours another: "
            "in bot.toml, in the form, or as in `handfoot submit NAME=BOT`.",
        )
    name = earlier[0].name if earlier else name
    own = select(ledger, "user = ? AND state IN ('waiting', 'active')", user.id)
    others = sorted({each.name for each in own} - {name})
    if len(others) >= bots_per_user:
        raise RefusedError(
            Cause.NOT_NOW,
            f"You already have {', '.join(others)}, and this league allows {bots_per_user} active "
            f"bot{'s' * (bots_per_user > 1)} for each user. To replace it, submit under its name, "
            f"as in `handfoot submit {others[0]}=BOT`.",
        )
    return name


def enqueue(
    ledger: Database, user: User, name: str, hash: str, received_at: float, bots_per_user: int
) -> tuple[Submission, bool]:
    """Also returns whether it is new: the same files again change nothing, so they cannot reset a rating."""
    with ledger.transaction() as connection:
        refuse_after_deadline(ledger, received_at)
        name = claim_name(ledger, user, name, bots_per_user)
        current = select(ledger, "s.name = ? AND state IN ('waiting', 'active')", name)
        if current and current[-1].hash == hash:
            return current[-1], False
        id = connection.execute(
            "INSERT INTO submissions (user, name, hash, state, received_at) VALUES (?, ?, ?, 'waiting', ?)",
            (user.id, name, hash, received_at),
        ).lastrowid
        return select(ledger, "s.id = ?", id)[0], True


def settle(ledger: Database, submission: Submission, *, passed: bool, log: str) -> Submission:
    """Accept or reject it. In one transaction, so a bot never has two active versions, or loses its one."""
    with ledger.transaction() as connection:
        (now,) = select(ledger, "s.id = ?", submission.id)
        if now.state is not State.WAITING:  # the organiser retired the bot meanwhile
            return now
        owner = user_by_id(ledger, submission.user or 0)
        if passed and not (owner and owner.token_hash):
            passed, log = False, log + "\nThe token was revoked before this submission was checked.\n"
        if passed:
            _activate(ledger, submission.id, submission.name)
        else:
            connection.execute("UPDATE submissions SET state = 'rejected' WHERE id = ?", [submission.id])
        connection.execute("INSERT INTO check_logs VALUES (?, ?)", (submission.id, log[-LOG_LIMIT:]))
        connection.execute(
            "DELETE FROM check_logs WHERE submission IN "
            "(SELECT id FROM submissions WHERE user = ? AND state NOT IN ('waiting', 'active') "
            "ORDER BY id DESC LIMIT -1 OFFSET ?)",
            (submission.user, LOGS_KEPT),
        )
        return select(ledger, "s.id = ?", submission.id)[0]


def add_house_bot(ledger: Database, source: str, name: str, hash: str) -> None:
    with ledger.transaction() as connection:
        earlier = select(ledger, "s.name = ? AND state != 'rejected'", name)
        if earlier and earlier[0].user is not None:
            raise UsageError(
                f"The house bot {name} has the name of a bot of {earlier[0].owner}. "
                f'Rename it in league.toml, as in "house-{name}={source.rpartition("=")[2]}".'
            )
        id = connection.execute(
            "INSERT INTO submissions (name, hash, state, received_at) VALUES (?, ?, 'waiting', ?)",
            (earlier[0].name if earlier else name, hash, time.time()),
        ).lastrowid
        _activate(ledger, id, name)


def _activate(ledger: Database, id: int | None, name: str) -> None:
    ledger.row("UPDATE submissions SET state = 'replaced' WHERE name = ? AND state = 'active'", name)
    ledger.row(
        "UPDATE submissions SET state = 'active', "
        "version = (SELECT coalesce(max(version), 0) + 1 FROM submissions WHERE name = ?) WHERE id = ?",
        *(name, id),
    )


def retire(ledger: Database, name: str, *, house: bool = False) -> Submission:
    """Take a bot off the ladder, and reject its submissions that still wait. Its games stay."""
    with ledger.transaction() as connection:
        playing = select(ledger, "state IN ('waiting', 'active')")
        found = [each for each in playing if each.name.lower() == name.lower()]
        if not found:
            guess = nearest(name, {each.name for each in playing})
            cure = f"Did you mean {guess!r}?" if guess else "`handfoot league users` lists the members' bots."
            raise UsageError(f"There is no active bot called {name[:60]!r}. {cure}")
        if found[0].user is None and not house:
            raise UsageError(
                f"{found[0].name} is a house bot. Remove it from league.toml, and restart the league."
            )
        for each in found:
            state = State.RETIRED if each.version else State.REJECTED
            connection.execute("UPDATE submissions SET state = ? WHERE id = ?", (state, each.id))
            if not each.version:
                log = "The organiser retired the bot before this submission was checked.\n"
                connection.execute("INSERT INTO check_logs VALUES (?, ?)", (each.id, log))
    return found[0]
