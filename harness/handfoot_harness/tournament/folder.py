"""This module creates and opens a run's folder, which holds its database, bots, logs and lock."""

import contextlib
import itertools
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Final

from handfoot_harness.bots.sources.bot_argument import copy_bots_by_place
from handfoot_harness.bots.sources.copies import BotCopy, content_hash
from handfoot_harness.errors import BrokenBotError, UsageError
from handfoot_harness.evaluation.luck import measure_luck
from handfoot_harness.machine import system
from handfoot_harness.machine.locks import is_held, only_writer
from handfoot_harness.messages import log
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.referee.arena import ArenaOptions
from handfoot_harness.store import games
from handfoot_harness.store.games import GameStore
from handfoot_harness.store.luck import LuckStore
from handfoot_harness.tournament import logs
from handfoot_harness.tournament.bot_params import check_run_params, save_params
from handfoot_harness.tournament.bot_paths import save_paths
from handfoot_harness.tournament.scoreboard import Scoreboard
from handfoot_harness.tournament.settings import MAX_BOTS, TUNING_KEY, Entrant, RunSettings

LOCK: Final = "run.lock"
BOTS: Final = "bots"


class Run:
    """A run is an open folder of games that this process may write to."""

    def __init__(self, folder: Path, store: GameStore) -> None:
        self.folder, self.store = folder, store
        self.board = Scoreboard.read(store)
        self._luck = LuckStore(folder)

    @property
    def settings(self) -> RunSettings:
        return self.board.settings

    def change(self, settings: RunSettings) -> None:
        """Store new settings, and count the games again under them."""
        if settings != self.settings:
            known = set(self.settings.names)
            added = [bot for bot in _copies(self.folder, settings) if bot.name not in known]
            save_params(self.store, added, together_with={"run": settings.to_json()})
            self.board = Scoreboard.read(self.store)

    def amended(self, *, games: int | None = None, adjust_luck: bool = False) -> RunSettings:
        """Return the settings that `resume` asks for, without storing them.

        `games` is a new total for each pairing, and is raised to include every deal that has begun.
        A stopping rule uses `adjust_luck` from the next deal.
        """
        wanted, begun = self.settings, self.deals_begun()
        if games is not None:
            wanted = replace(wanted, games=games)  # this checks the number
            wanted = replace(wanted, games=max(games, 2 * begun))
        if adjust_luck and not wanted.adjust_luck:
            wanted = replace(wanted, adjust_luck_from=begun)
        return wanted

    def add(self, played: PlayedGame) -> None:
        """Store a finished game with its logs, and add it to the scoreboard."""
        logs.write_logs(self.folder, played)  # first, so that no stored game lacks its output
        row, luck = self.store.add(played), 0
        if self.settings.adjust_luck:
            luck = measure_luck(played.record) if played.luck is None else played.luck
            self._luck.save({row: luck})
        self.board.add(row, luck)

    def close(self) -> None:
        self._luck.close()

    def arena_options(self) -> ArenaOptions:
        return arena_options(self.folder, self.settings)

    def bots(self) -> list[BotCopy]:
        return read_copies(self.folder, self.settings)

    def deals_begun(self) -> int:
        """Return the number of deals up to the last one that has a stored game."""
        return max((row.deal + 1 for row in self.store.rows()), default=0)


def arena_options(folder: Path, settings: RunSettings) -> ArenaOptions:
    sandbox = settings.sandbox and settings.sandbox.hiding(folder)
    return ArenaOptions(rules=settings.rules, start_seconds=settings.start_seconds, sandbox=sandbox)


def read_copies(folder: Path, settings: RunSettings) -> list[BotCopy]:
    """Return a run's copies of its bots. Raise `UsageError` if one is missing or has changed."""
    copies = _copies(folder, settings)
    for copy in {copy.hash: copy for copy in copies}.values():
        if not copy.folder.is_dir() or content_hash(copy.folder) != copy.hash:
            raise UsageError(
                f"The run's copy of {copy.name}, in {copy.folder}, is missing or was changed. "
                "Put it back, or start a new run."
            )
    return copies


def _copies(folder: Path, settings: RunSettings) -> list[BotCopy]:
    return [
        BotCopy(each.name, each.hash, folder.resolve() / BOTS / each.hash, evaluator=each.evaluator)
        for each in settings.entrants
    ]


def is_tuning(folder: Path) -> bool:
    """Return whether the folder is from `handfoot tune`."""
    if not (folder / games.FILE_NAME).is_file():
        return False
    with GameStore.open(folder) as store:
        return TUNING_KEY in store.settings()


def is_being_played(folder: Path) -> bool:
    return is_held(folder / LOCK)


@contextmanager
def open_run(folder: Path) -> Iterator[Run]:
    """Open an existing run for writing, and hold its lock."""
    if (folder / LOCK).exists() and not (folder / games.FILE_NAME).exists():
        raise UsageError(
            f"The run in {folder} has not stored its settings yet, so there is nothing to resume. "
            "Give its first command again."
        )
    with GameStore.open(folder) as store:
        settings = RunSettings.read(store)  # so that no lock file is left in a folder that holds no run
        store.database.check()
    if settings.one_game:
        raise UsageError(
            f"{folder} is from `handfoot play`, which plays one game. For more, use `handfoot match`."
        )
    with (
        only_writer(folder / LOCK),
        GameStore.open(folder, write=True) as store,
        closing(Run(folder, store)) as run,
    ):
        yield run


@contextmanager
def create_run(bots: Sequence[str], settings: RunSettings, out: Path | None = None) -> Iterator[Run]:
    """Create a run of these bots. If it is refused before its first game, nothing is left on disk."""
    if not 2 <= len(bots) <= MAX_BOTS:
        raise UsageError(
            f"A run needs 2 to {MAX_BOTS:,} bots, as in: handfoot tournament random greedy steady"
        )

    def enter(copies_folder: Path) -> list[Entrant]:
        copies = copy_bots_by_place(bots, copies_folder, skip_broken=settings.skip_broken)
        checked = check_run_params(list(copies.values()), settings, copies_folder.parent)
        copies = {place: checked[copy.name] for place, copy in copies.items() if copy.name in checked}
        if len(copies) < 2:
            raise BrokenBotError("Fewer than two bots can be read, so there is nothing to play.")
        if settings.gauntlet and 0 not in copies:
            raise BrokenBotError(f"{bots[0]} cannot be read, and every game of its gauntlet needs it.")
        return [Entrant.of(copy, place) for place, copy in copies.items()]

    with create_run_of(enter, settings, out, bots_named=len(bots)) as run:
        save_params(run.store, _copies(run.folder, run.settings))
        save_paths(run.store, {entrant.name: bots[entrant.position] for entrant in run.settings.entrants})
        yield run


@contextmanager
def create_run_of(
    enter: Callable[[Path], Sequence[Entrant]],
    settings: RunSettings,
    out: Path | None,
    *,
    bots_named: int = 0,
) -> Iterator[Run]:
    """Create a run of the bots that `enter` copies into the folder that it is given.

    `enter` may return fewer bots than `bots_named`, if it skips broken ones.
    """
    # An unfinished `handfoot play` cannot be resumed, so its folder is of no use.
    with new_run_folder(out, is_resumable=not settings.one_game) as folder:
        settings = replace(settings, entrants=tuple(enter(folder / BOTS)))
        if len(settings.entrants) < bots_named:
            settings = _without_missing_anchor(settings)
        Scoreboard(settings).results()  # refuses an anchor that names no bot
        with run_in_folder(folder, settings) as run:
            yield run


@contextmanager
def run_in_folder(folder: Path, settings: RunSettings) -> Iterator[Run]:
    """Store a new run's settings in a folder from `new_run_folder`, and open the run."""
    GameStore.create(folder, {"run": settings.to_json()})
    with GameStore.open(folder, write=True) as store, closing(Run(folder, store)) as run:
        yield run


@contextmanager
def new_run_folder(out: Path | None, *, is_resumable: bool = True) -> Iterator[Path]:
    """Make a folder for a run, and hold its lock.

    An error before the first game removes it, unless its settings are stored and `resume` could go on.
    """
    folder, made = _make_folder(out)
    with only_writer(folder / LOCK) as lock:
        _refuse_a_used_folder(folder)
        try:
            yield folder
        except BaseException as error:
            is_refused = isinstance(error, BrokenBotError | UsageError) or not is_resumable
            if not (folder / games.FILE_NAME).exists() or (is_refused and _has_no_game(folder)):
                _remove(folder, made, lock)
            raise


def _has_no_game(folder: Path) -> bool:
    with contextlib.suppress(UsageError), GameStore.open(folder) as store:
        return next(store.rows(), None) is None
    return False


def _without_missing_anchor(settings: RunSettings) -> RunSettings:
    """Drop an anchor that names no entrant. It may be a bot whose name could not be read."""
    if not settings.anchor or settings.anchor[0].lower() in map(str.lower, settings.names):
        return settings
    remark = "Without %s as the anchor, the ratings have a mean of zero."
    log.warning(remark, settings.anchor[0])
    return replace(settings, anchor=None)


def _make_folder(out: Path | None) -> tuple[Path, list[Path]]:
    """Make the run's folder. Return it, and the folders that had to be made, innermost first."""
    stamp = time.strftime("%Y%m%d-%H%M%S")
    for attempt in itertools.count(1):
        folder = out or Path("runs", stamp if attempt == 1 else f"{stamp}-{attempt}")
        try:
            made = [each for each in (folder, *folder.parents) if not each.exists()]
            folder.mkdir(parents=True, exist_ok=out is not None)
            break
        except OSError as error:
            if out or not folder.is_dir():
                raise UsageError(
                    f"{folder} cannot be made: {error.strerror}. Choose another with --out."
                ) from None
    if not (folder / LOCK).exists():
        _refuse_a_used_folder(folder)
        for name in (BOTS, logs.FOLDER_NAME):
            if (folder / name).exists():
                raise UsageError(f"{folder} already has a {name} of its own. Choose a new folder for --out.")
    return folder, made


def _refuse_a_used_folder(folder: Path) -> None:
    if (folder / games.FILE_NAME).exists():
        raise UsageError(
            f"{folder} already holds a run, which is never overwritten. "
            "Choose another --out, or continue a match or a tournament with `handfoot resume`."
        )


def _remove(folder: Path, made: Sequence[Path], lock: IO[str]) -> None:
    for name in (BOTS, logs.FOLDER_NAME):
        shutil.rmtree(folder / name, ignore_errors=True)
    with contextlib.suppress(OSError):
        for suffix in ("", "-wal", "-shm", ".new"):
            (folder / (games.FILE_NAME + suffix)).unlink(missing_ok=True)
        system.remove_lock_file(lock)
        for each in made:
            each.rmdir()
