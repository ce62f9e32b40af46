"""Store and read what only a bot's owner may see: its check logs, its faults and its latest output."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from handfoot_harness.league.db.finals import Stage, all_finals
from handfoot_harness.league.db.games import latest_public_forfeits
from handfoot_harness.league.db.submissions import (
    Submission,
    check_log,
    submissions_named,
    submissions_of_user,
)
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.league.folder import League
from handfoot_harness.league.submissions import split_label
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.printing import printable
from handfoot_harness.store.database import Database
from handfoot_harness.store.games import GameStore
from handfoot_harness.textfiles import nearest
from handfoot_harness.tournament.logs import log_entry, log_path

FILE_LIMIT: Final = 2**20
"""The size in bytes at which a bot's log is rotated. Only one older file is kept."""

_OUTPUT_SHOWN: Final = 2**19
_SUBMISSIONS_SHOWN: Final = 5
_FAULTS_SHOWN: Final = 20


@dataclass(frozen=True, slots=True)
class ForfeitEntry:
    """An entry describes one game that a bot lost by a fault."""

    game: int
    version: int
    reason: str
    detail: str


@dataclass(frozen=True, slots=True)
class BotLogs:
    """This holds a bot's latest submissions, faults and output, each with the oldest first."""

    submissions: list[tuple[Submission, str]]
    faults: list[ForfeitEntry]
    output: str


def write_output(league: League, played: PlayedGame) -> None:
    """Append what each bot printed during a game to that bot's log."""
    for seat, label in enumerate(played.record.seats or ()):
        name, version = split_label(label)
        if entry := log_entry(played, seat, version):
            _append(league, name, entry)


def write_remark(league: League, name: str, text: str) -> None:
    """Append a message from the league to a bot's log."""
    _append(league, name, f"--- {printable(text)}\n".replace(f"{league.folder}/", ""))


def _append(league: League, name: str, entry: str) -> None:
    path = log_path(league.folder, name)
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as log:
        log.write(entry.encode())
        if log.tell() >= FILE_LIMIT:
            path.replace(f"{path}.1")


def read_logs(database: Database, league: League, user: User, name: str) -> BotLogs:
    """Return the logs of one of the user's bots, or raise `RefusedError`."""
    own = [each for each in submissions_named(database, name) if each.user == user.id]
    if not own:
        raise _not_yours(database, user, name)
    versions = [each for each in own if each.version]
    output = ""
    if versions:  # a user who was only rejected under this name does not own it
        path = log_path(league.folder, versions[0].name)
        output = (_tail(Path(f"{path}.1")) + _tail(path))[-_OUTPUT_SHOWN:]
        for final in [each for each in all_finals(database) if each.stage is Stage.FINISHED][-1:]:
            if in_final := _tail(log_path(league.final_folder(final.number), versions[0].name)):
                output += f"\n##### Final {final.number} #####\n{in_final}"
    submissions = [(each, check_log(database, each)) for each in own[-_SUBMISSIONS_SHOWN:]]
    with GameStore.open(league.folder) as store:
        faults = latest_faults(store, f"{versions[0].name}@*") if versions else []
    return BotLogs(submissions, faults, output)


def latest_faults(store: GameStore, labels: str) -> list[ForfeitEntry]:
    """Return the latest faults, oldest first. `labels` is one version's label, or `NAME@*`."""
    faults = []
    for number, label in reversed(latest_public_forfeits(store, labels, _FAULTS_SHOWN)):
        if (played := store.game(number)) and (forfeit := played.record.forfeit):
            version = split_label(label)[1] or 0
            faults.append(ForfeitEntry(number, version, str(forfeit.reason), printable(forfeit.detail)))
    return faults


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
    names = sorted({each.name for each in submissions_of_user(database, user)})
    guess = nearest(name, names)
    advice = f"Did you mean {guess!r}?" if guess else f"Yours: {', '.join(names[:20]) or 'none yet'}."
    return RefusedError(ErrorCode.NOT_FOUND, f"You have no bot called {name[:60]!r}. {advice}")
