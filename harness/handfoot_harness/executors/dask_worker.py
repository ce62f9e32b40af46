"""What runs on a cluster's worker: the same arena as anywhere, kept open from one task to the next."""

import io
import os
import tarfile
import tempfile
import threading
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Final, TypeVar

import trio
from distributed import get_worker

from handfoot import Reason
from handfoot_harness.bots.build_cache import cache_folder
from handfoot_harness.bots.copies import BotCopy, content_hash, keep
from handfoot_harness.errors import BrokenBotError, HandfootError, UsageError
from handfoot_harness.event_loop import run_trio
from handfoot_harness.executors.base import Block
from handfoot_harness.model.games import GameEnded, PlayedGame, TableEvent
from handfoot_harness.referee.arena import Arena, ArenaOptions, open_arena

_T = TypeVar("_T")
VERSION: Final = version("handfoot")
_IDLE_SECONDS: Final = 10
_SHUTDOWN_SECONDS: Final = 0.5


@dataclass(frozen=True)
class ClusterSession:
    """One coordinator's use of the cluster. Visits share no process, as they may play the same deals."""

    id: str
    options: ArenaOptions
    version: str = VERSION


@dataclass(frozen=True)
class MissingBots:
    """A task's result when its worker must first be sent these bots."""

    worker: str
    hashes: tuple[str, ...]


class ArenaClosedError(HandfootError):
    """The task was cut short through no bot's fault, and can be tried again."""


def try_start(visit: ClusterSession, bots: Sequence[BotCopy]) -> int | MissingBots:
    return _in_arena(visit, bots, lambda host, own: host.try_once(own[0]))


def play(visit: ClusterSession, bots: Sequence[BotCopy], block: Block) -> list[PlayedGame] | MissingBots:
    async def play_block(host: _Host, own: list[BotCopy]) -> list[PlayedGame]:
        games: list[PlayedGame] = []

        def on_event(event: TableEvent) -> None:
            if isinstance(event, GameEnded):
                games.append(event.played)

        for bot in own:
            await host.try_once(bot)
        await replace(block, bots=(own[0], own[1])).play_in(host.arena, on_event)
        if any(game.record.forfeit and game.record.forfeit.reason is Reason.CRASH for game in games):
            # A machine that is going down may kill a bot just before its worker. Then no result must leave.
            await trio.sleep(_SHUTDOWN_SECONDS)
        return games

    return _in_arena(visit, bots, play_block)


def pack(bot: BotCopy) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        archive.add(bot.folder, arcname=".")
    return packed.getvalue()


def receive(hash: str, packed: bytes) -> None:
    store = _store()
    store.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=store, prefix=".receiving-") as scratch:
        staged = Path(scratch, "bot")
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            # Not `bots.archives`, which reshapes what people pack: this must arrive exactly as it was hashed.
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(staged)
        if content_hash(staged) != hash:
            raise UsageError("A bot's files changed on their way to a worker. Is its cache's disk full?")
        keep(staged, store)


def leave(visit_id: str) -> None:
    """End the visit's games and processes."""
    with _hosts_lock:
        _left.append(visit_id)
        host = _hosts.pop(visit_id, None)
    if host:
        host.close()


def _store() -> Path:
    return cache_folder() / "bots"


class _Host:
    """An arena in a thread of its own. It closes when idle, in case its coordinator has died."""

    arena: Arena

    def __init__(self, visit: ClusterSession) -> None:
        self._visit = visit
        self._opened: Future[trio.lowlevel.TrioToken] = Future()
        self._games_at_once: dict[tuple[str, str], int] = {}
        self._trying: defaultdict[str, trio.Lock] = defaultdict(trio.Lock)
        self._tasks, self._idle_since = 0, time.monotonic()
        self._thread = threading.Thread(target=self._main, name="handfoot-arena", daemon=True)
        self._thread.start()

    def run(self, work: Callable[[], Awaitable[_T]]) -> _T:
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
        """So that a worker which lacks a toolchain stops the run, instead of forfeiting its games."""
        async with self._trying[bot.hash]:
            if (key := (bot.name, bot.hash)) not in self._games_at_once:
                self._games_at_once[key] = await self.arena.try_start(bot)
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
            with _hosts_lock:
                if _hosts.get(self._visit.id) is self:
                    del _hosts[self._visit.id]

    async def _serve(self) -> None:
        options = replace(self._visit.options, cache=cache_folder())
        async with open_arena(options) as self.arena, trio.open_nursery() as self._nursery:
            self._opened.set_result(trio.lowlevel.current_trio_token())
            while self._tasks or time.monotonic() < self._idle_since + _IDLE_SECONDS:
                await trio.sleep(1)
            self._nursery.cancel_scope.cancel()


_hosts: Final[dict[str, _Host]] = {}
_left: Final[deque[str]] = deque(maxlen=100)
_hosts_lock: Final = threading.Lock()


def _in_arena(
    visit: ClusterSession, bots: Sequence[BotCopy], work: Callable[[_Host, list[BotCopy]], Awaitable[_T]]
) -> _T | MissingBots:
    worker = get_worker().address
    if visit.version != VERSION:
        raise UsageError(f"The worker at {worker} has handfoot {VERSION}. Install {visit.version} there.")
    own = [replace(bot, folder=_store() / bot.hash) for bot in bots]
    if hashes := tuple({bot.hash for bot in own if not bot.folder.is_dir()}):
        return MissingBots(worker, hashes)
    for bot in own:
        os.utime(bot.folder)  # the cache is pruned by this time
    with _hosts_lock:
        if visit.id in _left:
            raise ArenaClosedError("The run is over.")
        host = _hosts.get(visit.id) or _hosts.setdefault(visit.id, _Host(visit))
    try:
        return host.run(lambda: work(host, own))
    except BrokenBotError as error:
        raise BrokenBotError(f"{error}\n  on the worker at {worker}") from None
