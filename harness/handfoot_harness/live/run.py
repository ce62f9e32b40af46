"""This module serves a run's events to watchers, and follows those of a run in another process."""

import contextlib
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Final

import trio

from handfoot_harness.errors import UsageError
from handfoot_harness.live.feed import (
    Ending,
    Leaderboard,
    NotInPlayError,
    OnFeedEvents,
    OnFrames,
    Tables,
    UnreachableError,
)
from handfoot_harness.live.hub import Hub, open_hub
from handfoot_harness.live.run_address import find_address, open_watch_server
from handfoot_harness.live.service import watch_methods
from handfoot_harness.store.games import FILE_NAME, GameStore
from handfoot_harness.tournament.folder import is_being_played
from handfoot_harness.tournament.scoreboard import Scoreboard
from handfoot_harness.tournament.settings import RunSettings

if TYPE_CHECKING:
    from handfoot_harness.live.client import RemoteFeed

_STANDINGS_SECONDS: Final = 0.5
_RETRY_SECONDS: Final = 0.1
_RETRIES_BEFORE_READING: Final = 3
_RETRIES_BETWEEN_READINGS: Final = 20


class _StoredStandings:
    """This reads the standings from a run's database, in a worker thread. It reads each game only once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._board: Scoreboard | None = None
        self._leaderboard: Leaderboard | None = None

    def read(self) -> Leaderboard:
        with GameStore.open(self._folder) as store:
            if self._board is None or self._board.settings != RunSettings.read(store):
                self._board, self._leaderboard = Scoreboard.read(store), None
            elif not self._board.is_finished:
                self._board.add_new_games(store)
        if self._leaderboard is None or self._leaderboard.games != self._board.games:
            self._leaderboard = Leaderboard.of(self._board.results(), self._board.total)
        return self._leaderboard

    def ending(self) -> Ending:
        return Ending.FINISHED if self._board and self._board.is_finished else Ending.STOPPED


@asynccontextmanager
async def broadcast_run(folder: Path) -> AsyncIterator[Hub]:
    """Serve the run's watchers until the block ends. The caller holds the run's lock."""
    with GameStore.open(folder) as store:
        shows_cards = not store.belongs_to_league
    async with (
        open_hub(shows_cards=shows_cards) as hub,
        trio.open_nursery() as serving,
        trio.open_nursery() as nursery,
    ):
        with open_watch_server(folder, watch_methods(hub), serving):
            nursery.start_soon(_update_standings, hub, folder)
            yield hub
            nursery.cancel_scope.cancel()
            with trio.CancelScope(shield=True):
                await hub.close()
            serving.cancel_scope.cancel()


async def _update_standings(hub: Hub, folder: Path) -> None:
    standings = _StoredStandings(folder)
    while True:
        await hub.until_watched()
        began = time.monotonic()
        with contextlib.suppress(UsageError):  # trouble with the database is for the run itself to report
            hub.show(await trio.to_thread.run_sync(standings.read, abandon_on_cancel=True))
        await trio.sleep(min(max(_STANDINGS_SECONDS, 50 * (time.monotonic() - began)), 2))


class RunFeed:
    """This is a run's `Feed`, in play or not. `watch` ends with the final standings and an `Ending`."""

    def __init__(self, folder: Path, *, awaits_resume: bool = False) -> None:
        """Follow the run in `folder`. With `awaits_resume`, `watch` continues after an `Ending`."""
        self._folder, self._awaits_resume = folder, awaits_resume

    async def watch(self, on_event: OnFeedEvents, *, moves: bool = False) -> None:
        await self._watch_to_the_end(on_event, moves)
        while self._awaits_resume:
            await trio.sleep(_RETRY_SECONDS)
            if is_being_played(self._folder):
                await self._watch_to_the_end(on_event, moves)

    async def _watch_to_the_end(self, on_event: OnFeedEvents, moves: bool) -> None:
        standings, failures = _StoredStandings(self._folder), 0
        while is_being_played(self._folder):
            if remote := self._remote():
                with contextlib.suppress(UnreachableError):
                    await remote.watch(on_event, moves=moves)
                    failures = 0
            # Another user's run, or one on another machine, still has standings to show.
            is_due = (failures := failures + 1) % _RETRIES_BETWEEN_READINGS == _RETRIES_BEFORE_READING
            if is_due and (self._folder / FILE_NAME).exists():  # a run takes its lock before it makes this
                await on_event([await trio.to_thread.run_sync(standings.read)])
            await trio.sleep(_RETRY_SECONDS)
        standings = _StoredStandings(self._folder)  # a stopping rule may have dropped games
        await on_event([await trio.to_thread.run_sync(standings.read), Tables(), standings.ending()])

    async def follow(self, on_event: OnFrames, game: int = 0, *, skip_game: int = 0) -> None:
        if is_being_played(self._folder) and (remote := self._remote()):
            with contextlib.suppress(UnreachableError):
                await remote.follow(on_event, game, skip_game=skip_game)
        elif game:
            raise NotInPlayError(game)

    def _remote(self) -> "RemoteFeed | None":
        # Only a watcher needs grpcio, and a run starts sooner without it.
        from handfoot_harness.live.client import RemoteFeed
        from handfoot_harness.rpc.channels import open_local_channel

        if not (found := find_address(self._folder)):
            return None
        return RemoteFeed(str(self._folder), lambda: open_local_channel(found.target), token=found.token)
