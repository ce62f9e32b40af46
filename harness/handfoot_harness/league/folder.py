"""Create and open a league's folder, and name the files in it."""

import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Final, TypeVar, TypeVarTuple

import trio

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import UsageError
from handfoot_harness.league import settings
from handfoot_harness.league.db import schema
from handfoot_harness.league.db.submissions import Submission
from handfoot_harness.league.settings import LeagueSettings, read_settings
from handfoot_harness.messages import log
from handfoot_harness.store import games
from handfoot_harness.store.database import Database
from handfoot_harness.store.errors import DatabaseBusyError
from handfoot_harness.store.games import GameStore

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")

_ATTEMPTS_BEFORE_WARNING: Final = 3
BUSY_SECONDS: Final = 0.5
"""How long a running league waits for a database at a time. A signal cannot interrupt that wait."""

BOTS: Final = "bots"
CACHE: Final = "cache"
FINALS: Final = "finals"
MILESTONES: Final = "milestone-games"
CHALLENGES: Final = "challenge-games"
INCOMING: Final = "incoming"
# In a finished final's folder.
REPORT: Final = "report.html"
MEMBER_RESULTS: Final = "members.csv"


@dataclass(frozen=True)
class League:
    """A league is a folder together with the settings that were read from it."""

    folder: Path
    settings: LeagueSettings

    @property
    def lock(self) -> Path:
        """Return the lock file of the one process that plays the league's games."""
        return self.folder / "league.lock"

    @property
    def bots(self) -> Path:
        """Return the folder that holds every version's files, by content hash."""
        return self.folder / BOTS

    @property
    def cache(self) -> Path:
        """Return the folder of builds. Any build can be deleted and made again."""
        return self.folder / CACHE

    @property
    def milestones_folder(self) -> Path:
        """Return the folder whose games.db has the games of all attempts at milestones."""
        return self.folder / MILESTONES

    @property
    def challenges_folder(self) -> Path:
        """Return the folder whose games.db has the games of all challenges, under their ids."""
        return self.folder / CHALLENGES

    def final_folder(self, number: int) -> Path:
        return self.folder / FINALS / str(number)

    def copy_of(self, submission: Submission) -> BotCopy:
        name = submission.label if submission.version else submission.name
        evaluator = submission.evaluator or self.settings.evaluator
        return BotCopy(name, submission.hash, self.bots / submission.hash, evaluator=evaluator)

    def database(self, *, write: bool = True) -> AbstractContextManager[Database]:
        return schema.open_league_database(self.folder, write=write)

    async def query(self, work: Callable[[Database, *_Arguments], _T], *arguments: *_Arguments) -> _T:
        """Call `work(database, *arguments)` in a thread, because a write may wait for the disk or a lock.

        While another program locks the database, the call is retried, so it must be safe to repeat.
        """

        def run() -> _T:
            with self.database() as opened:
                opened.set_busy_timeout(BUSY_SECONDS)
                return work(opened, *arguments)

        attempts = 0
        while True:
            try:
                return await trio.to_thread.run_sync(run)
            except DatabaseBusyError as error:
                if (attempts := attempts + 1) == _ATTEMPTS_BEFORE_WARNING:
                    log.warning("Waiting for the database. %s", error)
                await trio.sleep(BUSY_SECONDS)


def open_league(folder: Path) -> League:
    if not (folder / schema.FILE_NAME).is_file():
        raise UsageError(
            f"{folder} holds no league. Check the path, or make one with `handfoot league init DIR`."
        )
    return League(folder.resolve(), read_settings(folder))


def create_league(folder: Path) -> League:
    """Create a league, and keep a league.toml that is already in the folder.

    league.db is created last, so an interrupted attempt can be repeated.
    """
    if (folder / schema.FILE_NAME).exists():
        raise UsageError(f"{folder} already holds a league, which is never overwritten. Choose a new folder.")
    has_settings = (folder / settings.FILE_NAME).exists()
    if folder.exists() and not has_settings and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. Choose a new one for the league.")
    folder.mkdir(parents=True, exist_ok=True)
    if not has_settings:
        shutil.copyfile(settings.TEMPLATE, folder / settings.FILE_NAME)
    read_settings(folder)
    folder.chmod(0o700)  # it holds the seeds, and everybody's code
    if not (folder / games.FILE_NAME).exists():
        GameStore.create(folder, {})
    schema.create_league_database(folder)
    return open_league(folder)
