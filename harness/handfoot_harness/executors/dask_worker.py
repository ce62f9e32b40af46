"""These tasks run on a Dask worker. They play in a local executor, which stays open between tasks."""

import io
import os
import tarfile
import threading
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Final, TypeAlias, TypeVar

import trio
from distributed import get_worker

from handfoot import Reason
from handfoot_harness.bots.builds.build_cache import cache_folder
from handfoot_harness.bots.sources.copies import BotCopy, content_hash, keep
from handfoot_harness.errors import BrokenBotError, HandfootError, ShortcutError, UsageError
from handfoot_harness.executors.base import Block, Executor
from handfoot_harness.executors.local import LocalExecutor
from handfoot_harness.executors.workers import Workers, close_workers
from handfoot_harness.machine.event_loop import run_trio
from handfoot_harness.machine.scratch import scratch_folder
from handfoot_harness.model.games import GameEnded, PlayedGame, TableEvent
from handfoot_harness.referee.arena import ArenaOptions, open_arena

_T = TypeVar("_T")
_BlockResult: TypeAlias = tuple[list[PlayedGame], ShortcutError | None]
VERSION: Final = version("handfoot")
_IDLE_SECONDS: Final = 10
_MAX_TABLES: Final = 1024
_SHUTDOWN_SECONDS: Final = 0.5


@dataclass(frozen=True)
class ClusterSession:
    """Identifies one coordinator's use of the cluster. Sessions share no bots, as deals may repeat."""

    id: str
    options: ArenaOptions
    version: str = VERSION


@dataclass(frozen=True)
class MissingBots:
    """A task returns this when its worker must first be sent these bots."""

    worker: str
    hashes: tuple[str, ...]


class ArenaClosedError(HandfootError):
    """The task was cut short through no bot's fault, and can be tried again."""


def try_start(session: ClusterSession, bots: Sequence[BotCopy], in_process: bool) -> int | MissingBots:
    """Start the one bot or raise, and return how many games it can play at once."""
    if in_process:
        return _run_in_session(
            session, bots, lambda thread, own: thread.executor.try_start(own[0], in_process=True)
        )
    return _run_in_session(session, bots, lambda thread, own: thread.try_once(own[0]))


def play(session: ClusterSession, bots: Sequence[BotCopy], block: Block) -> _BlockResult | MissingBots:
    """Play a block, and return its games, with the fault that ended its shortcut if there was one."""

    async def play_block(thread: _SessionThread, own: list[BotCopy]) -> _BlockResult:
        games: list[PlayedGame] = []

        def on_event(event: TableEvent) -> None:
            if isinstance(event, GameEnded):
                games.append(event.played)

        for bot in () if block.in_process else own:
            await thread.try_once(bot)
        try:
            await thread.executor.play(replace(block, bots=(own[0], own[1])), on_event, lambda: False)
        except ShortcutError as fault:
            return games, fault
        if any(game.record.forfeit and game.record.forfeit.reason is Reason.CRASH for game in games):
            # A machine that is going down may kill a bot just before its worker. That is no forfeit.
            await trio.sleep(_SHUTDOWN_SECONDS)
        return games, None

    return _run_in_session(session, bots, play_block)


def pack(bot: BotCopy) -> bytes:
    """Return a bot's files as an archive for `receive`."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        archive.add(bot.folder, arcname=".")
    return packed.getvalue()


def receive(hash: str, packed: bytes) -> None:
    """Unpack a bot into this worker's cache."""
    store = _store()
    store.mkdir(parents=True, exist_ok=True)
    with scratch_folder(store) as scratch:
        staged = Path(scratch, "bot")
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            # Not `bots.archives`, which reshapes what people pack: this must arrive exactly as it was hashed.
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(staged)
        if content_hash(staged) != hash:
            raise UsageError("A bot's files changed on their way to a worker. Is its cache's disk full?")
        keep(staged, store)


def end_session(session_id: str) -> None:
    """End the session's games and processes."""
    with _threads_lock:
        _ended_sessions.append(session_id)
        thread = _threads.pop(session_id, None)
    if thread:
        thread.close()


def _store() -> Path:
    return cache_folder() / "bots"


class _SessionThread:
    """Runs a session's executor under trio. It closes when idle, in case its coordinator has died."""

    executor: Executor

    def __init__(self, session: ClusterSession) -> None:
        self._session = session
        self._opened: Future[trio.lowlevel.TrioToken] = Future()
        self._games_at_once: dict[tuple[str, str], int] = {}
        self._trying: defaultdict[str, trio.Lock] = defaultdict(trio.Lock)
        self._tasks, self._idle_since = 0, time.monotonic()
        self._thread = threading.Thread(target=self._main, name="handfoot-arena", daemon=True)
        self._thread.start()

    def run(self, work: Callable[[], Awaitable[_T]]) -> _T:
        """Run `work` in this thread's trio, and wait for its result."""
        done: Future[_T] = Future()

        async def task() -> None:
            self._tasks += 1
            try:
                done.set_result(await work())
            except Exception as error:
                done.set_exception(error)
            finally:
                self._tasks, self._idle_since = self._tasks - 1, time.monotonic()

        token = self._opened.result()
        try:
            trio.from_thread.run_sync(self._nursery.start_soon, task, trio_token=token)
        except RuntimeError:  # its nursery, or its trio, has ended
            self._thread.join()
        while self._thread.is_alive() or done.done():
            if wait([done], timeout=0.2).done:
                return done.result()
        raise ArenaClosedError("A worker's referee keeps stopping in the middle of its games.")

    async def try_once(self, bot: BotCopy) -> int:
        """Try to start a bot, so that a worker without its toolchain stops the run and forfeits nothing."""
        async with self._trying[bot.hash]:
            if (key := (bot.name, bot.hash)) not in self._games_at_once:
                self._games_at_once[key] = await self.executor.try_start(bot)
        return self._games_at_once[key]

    def close(self) -> None:
        try:
            trio.from_thread.run_sync(self._nursery.cancel_scope.cancel, trio_token=self._opened.result())
        except (RuntimeError, HandfootError):
            return
        self._thread.join()

    def _main(self) -> None:
        try:
            run_trio(self._serve)
        except Exception as error:
            if not self._opened.done():
                self._opened.set_exception(error)
            elif not isinstance(error, HandfootError):
                raise
        finally:
            with _threads_lock:
                if _threads.get(self._session.id) is self:
                    del _threads[self._session.id]

    async def _serve(self) -> None:
        options = replace(self._session.options, cache=cache_folder())
        async with (
            open_arena(options) as arena,
            close_workers(Workers(arena.supervisor)) as workers,
            trio.open_nursery() as self._nursery,
        ):
            self.executor = LocalExecutor(arena, _MAX_TABLES, workers)  # Dask limits the tables
            self._opened.set_result(trio.lowlevel.current_trio_token())
            while self._tasks or time.monotonic() < self._idle_since + _IDLE_SECONDS:
                await trio.sleep(1)
            self._nursery.cancel_scope.cancel()


_threads: Final[dict[str, _SessionThread]] = {}
_ended_sessions: Final[deque[str]] = deque(maxlen=100)
_threads_lock: Final = threading.Lock()


def _run_in_session(
    session: ClusterSession,
    bots: Sequence[BotCopy],
    work: Callable[[_SessionThread, list[BotCopy]], Awaitable[_T]],
) -> _T | MissingBots:
    """Run `work` with this worker's copies of the bots, or report which of them are missing."""
    worker = get_worker().address
    if session.version != VERSION:
        raise UsageError(f"The worker at {worker} has handfoot {VERSION}. Install {session.version} there.")
    own = [replace(bot, folder=_store() / bot.hash) for bot in bots]
    if hashes := tuple({bot.hash for bot in own if not bot.folder.is_dir()}):
        return MissingBots(worker, hashes)
    for bot in own:
        os.utime(bot.folder)  # the cache is pruned by this time
    with _threads_lock:
        if session.id in _ended_sessions:
            raise ArenaClosedError("The run is over.")
        thread = _threads.get(session.id) or _threads.setdefault(session.id, _SessionThread(session))
    try:
        return thread.run(lambda: work(thread, own))
    except BrokenBotError as error:
        raise BrokenBotError(f"{error}\n  on the worker at {worker}") from None
