"""Read what only a bot's owner may see: its check logs, its faults and its latest output."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from handfoot_files.spelling import nearest
from handfoot_harness.league.bot_logs.faults import ForfeitEntry, latest_faults
from handfoot_harness.league.db.finals import all_finals
from handfoot_harness.league.db.submissions import (
    Submission,
    check_log,
    submissions_named,
    submissions_of_team,
)
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.league.folder import League
from handfoot_harness.league.milestones.progress import AttemptProgress, progress_of_team
from handfoot_harness.store.database import Database
from handfoot_harness.tournament.logs import log_path

_OUTPUT_SHOWN: Final = 2**19
_SUBMISSIONS_SHOWN: Final = 5


@dataclass(frozen=True, slots=True)
class BotLogs:
    """This holds a bot's latest submissions, faults, output and attempts at milestones, oldest first."""

    submissions: list[tuple[Submission, str]]
    faults: list[ForfeitEntry]
    output: str
    attempts: list[AttemptProgress]


def read_logs(database: Database, league: League, user: User, name: str) -> BotLogs:
    """Return the logs of one of the bots of the user's team, or raise `RefusedError`."""
    own = [each for each in submissions_named(database, name) if each.team == user.team]
    if not own:
        raise _not_yours(database, user, name)
    versions = [each for each in own if each.version]
    output = ""
    if versions:  # a team that was only rejected under this name does not own it
        path = log_path(league.folder, versions[0].name)
        output = (_tail(Path(f"{path}.1")) + _tail(path))[-_OUTPUT_SHOWN:]
        for final in [each for each in all_finals(database) if each.seed][-1:]:
            if in_final := _tail(log_path(league.final_folder(final.number), versions[0].name)):
                output += f"\n##### Final {final.number} #####\n{in_final}"
    submissions = [(each, check_log(database, each)) for each in own[-_SUBMISSIONS_SHOWN:]]
    faults = latest_faults(database, league, versions, with_milestones=True)
    attempts = [
        each for each in progress_of_team(database, league, user.team) if each.attempt.version in versions
    ]
    return BotLogs(submissions, faults, output, attempts)


def _tail(path: Path) -> str:
    with suppress(FileNotFoundError), path.open("rb") as log:
        log.seek(max(os.fstat(log.fileno()).st_size - _OUTPUT_SHOWN, 0))
        return log.read(_OUTPUT_SHOWN).decode(errors="ignore")
    return ""


def _not_yours(database: Database, user: User, name: str) -> RefusedError:
    if others := [each for each in submissions_named(database, name) if each.version]:
        return RefusedError(
            ErrorCode.PERMISSION_DENIED, f"{others[0].name} is not yours. Only its owner may read its logs."
        )
    names = sorted({each.name for each in submissions_of_team(database, user.team)})
    guess = nearest(name, names)
    advice = f"Did you mean {guess!r}?" if guess else f"Yours: {', '.join(names[:20]) or 'none yet'}."
    return RefusedError(ErrorCode.NOT_FOUND, f"You have no bot called {name[:60]!r}. {advice}")
