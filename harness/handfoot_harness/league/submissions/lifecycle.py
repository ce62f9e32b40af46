"""Apply the league's rules to a submission, from its upload until it leaves the ladder."""

import math
import time
from typing import Final

from handfoot_files.spelling import nearest
from handfoot_harness.bots.sources.bot_argument import split_name
from handfoot_harness.errors import UsageError
from handfoot_harness.league.accounts.names import check_bot_name
from handfoot_harness.league.db.milestones import add_missing_attempts, cancel_attempts_of_bot
from handfoot_harness.league.db.submissions import (
    Submission,
    SubmissionStatus,
    activate,
    add_check_log,
    add_submission,
    delete_old_check_logs,
    set_state,
    submissions_by_ids,
    submissions_named,
    submissions_of_team,
    waiting_or_active,
)
from handfoot_harness.league.db.uploads import add_upload, delete_uploads_until, upload_times
from handfoot_harness.league.db.users import User, user_by_id
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.league.settings import LeagueSettings
from handfoot_harness.league.submissions.deadline import refuse_after_deadline
from handfoot_harness.store.database import Database

LOG_LIMIT: Final = 100_000
"""The maximum length of a check's log. The end is kept, because it has the result."""

LOGS_KEPT: Final = 20
"""The number of old check logs that are kept for each team."""

_HOUR: Final = 3600
_IN_PLAY: Final = (SubmissionStatus.WAITING, SubmissionStatus.ACTIVE)


def split_label(label: str) -> tuple[str, int | None]:
    """Split a label into the name and the version. A final's records have no version."""
    name, _, version = label.partition("@")
    return name, int(version) if version else None


def own_submission(database: Database, user: User, id: int) -> Submission:
    found = submissions_by_ids(database, min(id, 2**63 - 1))
    if found and found[0].team == user.team:
        return found[0]
    raise RefusedError(ErrorCode.NOT_FOUND, f"You have no submission number {id}.")


def describe_what_still_plays(database: Database, user: User) -> str:
    """Return the sentence that follows the reason why an upload was refused."""
    own = submissions_of_team(database, user.team)
    active = [f"{each.name} v{each.version}" for each in own if each.state is SubmissionStatus.ACTIVE]
    if not active:
        return "Nothing was submitted."
    return f"Nothing was submitted, and your earlier version still plays: {', '.join(active)}."


def count_upload(database: Database, user: User, per_hour: int) -> None:
    """Record an upload, or raise `RefusedError` if it is too late or the team has made too many.

    The limit counts uploads, not submissions, because a refused archive also costs the league work.
    """
    with database.transaction():
        _count_upload(database, user, per_hour)


def _count_upload(database: Database, user: User, per_hour: int) -> None:
    now = time.time()
    refuse_after_deadline(database, now)
    delete_uploads_until(database, now - _HOUR)
    times = upload_times(database, user.team)
    if len(times) >= per_hour:
        minutes = math.ceil((times[-per_hour] + _HOUR - now) / 60)
        raise RefusedError(
            ErrorCode.RATE_LIMITED,
            f"You have reached the limit of {per_hour:,} uploads in an hour. Try again in {minutes} min.",
        )
    add_upload(database, user.team, now)


def claim_name(database: Database, user: User, name: str, bots_per_user: int) -> str:
    """Check that the user may submit under this name, and return the name as it was first spelt.

    A name belongs permanently to the first team whose bot passes the check under it.
    """
    earlier = [
        each for each in submissions_named(database, name) if each.state is not SubmissionStatus.REJECTED
    ]
    if earlier and earlier[0].team != user.team:
        raise RefusedError(
            ErrorCode.PERMISSION_DENIED,
            f"The name {earlier[0].name} belongs to another owner's bot. Give yours another: "
            "in bot.toml, in the form, or as in `handfoot submit NAME=BOT`.",
        )
    name = earlier[0].name if earlier else name
    own = [each for each in submissions_of_team(database, user.team) if each.state in _IN_PLAY]
    others = sorted({each.name for each in own} - {name})
    if len(others) >= bots_per_user:
        raise RefusedError(
            ErrorCode.FAILED_PRECONDITION,
            f"You already have {', '.join(others)}, and this league allows {bots_per_user} active "
            f"bot{'s' * (bots_per_user > 1)} for each team. To replace it, submit under its name, "
            f"as in `handfoot submit {others[0]}=BOT`. To rename it, use its page on the league's site.",
        )
    return name


def enqueue(
    database: Database, user: User, name: str, hash: str, received_at: float, bots_per_user: int
) -> tuple[Submission, bool]:
    """Queue a submission for its check, and return it together with whether it is new.

    Sending the same files again changes nothing, so it cannot be used to reset a rating.
    """
    with database.transaction():
        refuse_after_deadline(database, received_at)
        user = user_by_id(database, user.id) or user  # the organiser may have moved them meanwhile
        name = claim_name(database, user, name, bots_per_user)
        current = [each for each in submissions_named(database, name) if each.state in _IN_PLAY]
        if current and current[-1].hash == hash:
            return current[-1], False
        return add_submission(database, user, name, hash, received_at), True


def enter_remote_bot(
    database: Database, user: User, name: str, hash: str, settings: LeagueSettings
) -> Submission:
    """Return the active version of a bot that has connected. Changed files make one, as an upload would."""
    with database.transaction():
        name = claim_name(database, user, name, settings.bots_per_user)
        playing = [each for each in submissions_named(database, name) if each.state in _IN_PLAY]
        if any(each.state is SubmissionStatus.WAITING for each in playing):
            raise RefusedError(
                ErrorCode.FAILED_PRECONDITION, f"An upload of {name} is being checked. Connect after that."
            )
        if playing and playing[0].is_remote and playing[0].hash == hash:
            return playing[0]
        _count_upload(database, user, settings.uploads_per_hour)
        added = add_submission(database, user, name, hash, time.time(), is_remote=True)
        activate(database, added, evaluator=True)  # nobody can prevent that on another machine
        add_check_log(database, added, "It plays from its owner's machine, and was not checked here.\n")
        return submissions_by_ids(database, added.id)[0]


def accept_or_reject(
    database: Database, submission: Submission, *, passed: bool, log: str, evaluator: bool = False
) -> Submission:
    """Accept or reject a submission. This is one transaction, so a bot always has one active version."""
    with database.transaction():
        (now,) = submissions_by_ids(database, submission.id)
        if now.state is not SubmissionStatus.WAITING:  # the organiser retired the bot meanwhile
            return now
        sender = user_by_id(database, submission.sender or 0)
        if passed and not (sender and sender.token_hash):
            passed, log = False, log + "\nThe token was revoked before this submission was checked.\n"
        if passed:
            activate(database, submission, evaluator=evaluator)
            add_missing_attempts(database)
        else:
            set_state(database, submission, SubmissionStatus.REJECTED)
        add_check_log(database, submission, log[-LOG_LIMIT:])
        delete_old_check_logs(database, submission.team, LOGS_KEPT)
        return submissions_by_ids(database, submission.id)[0]


def add_house_bot(database: Database, source: str, name: str, hash: str) -> None:
    with database.transaction():
        earlier = [
            each for each in submissions_named(database, name) if each.state is not SubmissionStatus.REJECTED
        ]
        if earlier and earlier[0].team is not None:
            raise UsageError(
                f"The house bot {name} has the name of a bot of {earlier[0].owner}. "
                f'Rename it in league.toml, as in "house-{name}={split_name(source)[1]}".'
            )
        added = add_submission(database, None, earlier[0].name if earlier else name, hash, time.time())
        activate(database, added, evaluator=True)


def rename(database: Database, user: User, old: str, new: str, settings: LeagueSettings) -> Submission:
    """Replace a team's active bot by the first version of a bot with another name and the same files.

    Stored games name their bots, so the earlier versions keep the old name. It counts as an upload.
    """
    check_bot_name(new)
    with database.transaction():
        playing = [each for each in submissions_named(database, old) if each.state in _IN_PLAY]
        if not playing or playing[0].team != user.team:
            raise RefusedError(ErrorCode.PERMISSION_DENIED, f"You have no active bot called {old[:60]!r}.")
        if any(each.state in _IN_PLAY for each in submissions_named(database, new)):
            raise RefusedError(ErrorCode.FAILED_PRECONDITION, f"There is a bot called {new} already.")
        if any(each.state is SubmissionStatus.WAITING for each in playing):
            raise RefusedError(
                ErrorCode.FAILED_PRECONDITION, "A new version is being checked. Rename the bot after that."
            )
        _count_upload(database, user, settings.uploads_per_hour)
        set_state(database, current := playing[0], SubmissionStatus.REPLACED)
        name = claim_name(database, user, new, settings.bots_per_user)
        renamed = add_submission(database, user, name, current.hash, time.time(), is_remote=current.is_remote)
        activate(database, renamed, evaluator=current.evaluator)
        add_check_log(database, renamed, f"This is {current.label} under a new name.\n")
        add_missing_attempts(database)
        return submissions_by_ids(database, renamed.id)[0]


def retire(database: Database, name: str, *, house: bool = False) -> Submission:
    """Remove a bot from the ladder, and reject its waiting submissions. Its games are kept."""
    with database.transaction():
        playing = waiting_or_active(database)
        found = [each for each in playing if each.name.lower() == name.lower()]
        if not found:
            guess = nearest(name, {each.name for each in playing})
            advice = (
                f"Did you mean {guess!r}?" if guess else "`handfoot league users` lists the members' bots."
            )
            raise UsageError(f"There is no active bot called {name[:60]!r}. {advice}")
        if found[0].team is None and not house:
            raise UsageError(
                f"{found[0].name} is a house bot. Remove it from league.toml, and restart the league."
            )
        _retire(database, found)
    return found[0]


def retire_bots_of_team(database: Database, team: int) -> list[str]:
    """Retire all of a team's bots, and return their names. Call it in a transaction."""
    playing = [each for each in submissions_of_team(database, team) if each.state in _IN_PLAY]
    _retire(database, playing)
    return sorted({each.name for each in playing})


def _retire(database: Database, playing: list[Submission]) -> None:
    for each in playing:
        cancel_attempts_of_bot(database, each.name)
        set_state(database, each, SubmissionStatus.RETIRED if each.version else SubmissionStatus.REJECTED)
        if not each.version:
            add_check_log(
                database, each, "The organiser retired the bot before this submission was checked.\n"
            )
