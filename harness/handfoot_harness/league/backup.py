"""Copy a league while it runs. The copy can be served as it is."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Final

from handfoot_harness.errors import UsageError
from handfoot_harness.league.db import schema
from handfoot_harness.league.db.finals import Stage, all_finals, mark_as_backup
from handfoot_harness.league.db.submissions import SubmissionStatus, unrejected_submissions
from handfoot_harness.league.folder import (
    BOTS,
    CACHE,
    CHALLENGES,
    FINALS,
    INCOMING,
    MEMBER_RESULTS,
    MILESTONES,
    REPORT,
    League,
)
from handfoot_harness.machine.scratch import scratch_folder
from handfoot_harness.store import games
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament import logs

_DATABASES: Final = (schema.FILE_NAME, games.FILE_NAME)
_FOLDERS: Final = (BOTS, CACHE, CHALLENGES, FINALS, INCOMING, MILESTONES, logs.FOLDER_NAME)


def back_up(league: League, target: Path) -> None:
    """Copy the league to `target`, which appears only when it is complete."""
    if os.path.lexists(target) and not (target.is_dir() and not any(target.iterdir())):
        raise UsageError(f"{target} exists, and a backup never overwrites. Name a new folder.")
    if target.resolve().is_relative_to(league.folder):
        raise UsageError(f"{target} is inside the league, and would be lost with it. Name a folder outside.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(target.parent) as scratch:
        draft = League(scratch / "league", league.settings)
        draft.folder.mkdir(0o700)
        try:
            _copy(league, draft)
        except shutil.Error as error:
            raise UsageError(
                f"The backup failed, and nothing of it is kept: {error.args[0][0][2]}."
            ) from None
        os.sync()
        draft.folder.rename(target)


def _copy(league: League, draft: League) -> None:
    """Copy the league's files. Each is copied before the files that it refers to, so none can be missing."""
    _copy_games(league.folder, draft.folder)
    for name in (MILESTONES, CHALLENGES):
        if (league.folder / name / games.FILE_NAME).exists():
            (draft.folder / name).mkdir()
            _copy_games(league.folder / name, draft.folder / name)
    with league.database(write=False) as original:
        original.back_up(draft.folder / schema.FILE_NAME)
    with draft.database() as copied:
        mark_as_backup(copied)
        submissions, finals = unrejected_submissions(copied), all_finals(copied)
    draft.bots.mkdir()
    for each in submissions:
        if not (draft.bots / each.hash).exists():
            # One that has been rejected since may be gone. A restored league rejects it again.
            with suppress(*([OSError] if each.state is SubmissionStatus.WAITING else [])):
                shutil.copytree(league.bots / each.hash, draft.bots / each.hash, symlinks=True)
    for final in finals:
        source, copy = league.final_folder(final.number), draft.final_folder(final.number)
        if final.stage is not Stage.ANNOUNCED and (source / games.FILE_NAME).exists():
            copy.mkdir(parents=True)
            _copy_games(source, copy)
            shutil.copytree(source / BOTS, copy / BOTS, symlinks=True)
            if final.stage is Stage.FINISHED:
                for name in (REPORT, MEMBER_RESULTS):
                    with suppress(FileNotFoundError):  # the organiser has moved it
                        shutil.copy(source / name, copy)
    for entry in league.folder.iterdir():
        if not entry.name.startswith(_DATABASES) and entry.name not in _FOLDERS:
            # league.toml, and what it may name: rules, house bots, keys
            if entry.is_dir() and not entry.is_symlink():
                shutil.copytree(entry, draft.folder / entry.name, symlinks=True)
            elif entry.is_file():
                shutil.copy(entry, draft.folder)


def _copy_games(source: Path, target: Path) -> None:
    with GameStore.open(source) as store:
        store.database.back_up(target / games.FILE_NAME)
    (target / logs.FOLDER_NAME).mkdir()
    for log in (source / logs.FOLDER_NAME).glob("*"):
        with suppress(FileNotFoundError):  # it was full, and has just been moved
            shutil.copy(log, target / logs.FOLDER_NAME)
