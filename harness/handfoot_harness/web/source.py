"""This module defines where the pages get their data."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from starlette.exceptions import HTTPException
from starlette.requests import Request

from handfoot import Rules
from handfoot_harness.frames import ALL_HANDS, Viewpoint
from handfoot_harness.live.feed import Feed
from handfoot_harness.live.run import RunFeed
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.store.games import GameStore
from handfoot_harness.store.listing import GameFilter, GameList, find_games
from handfoot_harness.tournament.schedule import total_games
from handfoot_harness.tournament.settings import RunSettings


@dataclass(frozen=True)
class Replay:
    """A replay is a stored game, limited to what one visitor may see."""

    played: PlayedGame
    """Leave out the `notes` and the `fault_output` that are not for this visitor."""
    viewpoint: Viewpoint = ALL_HANDS
    """No card outside it is sent to the browser."""
    time: TimeControl | None = None
    """With it, the clocks are shown."""
    remark: str = ""
    """A sentence to show above the table, such as why the hands are hidden."""
    is_private: bool = False
    """Whether the visitor runs this server. Only then are mistakes searched for, which takes seconds."""
    find_mistakes: Callable[[int | None], Awaitable[dict[str, Any]]] | None = None
    """With it, a public site finds the mistakes that this visitor may see, of one seat or of all."""
    run_in_worker: Callable[[Callable[[], bytes]], Awaitable[bytes]] | None = None
    """Calls a picklable function in another process. Without it, the frames are built in a thread."""


class Source(Protocol):
    """A source supplies a site's games and standings.

    Its methods are called in worker threads, and may raise Starlette's `HTTPException`.
    """

    @property
    def title(self) -> str: ...

    @property
    def rules(self) -> Rules:
        """Return the rules of its games."""

    @property
    def feed(self) -> Feed:
        """Return the feed of standings and games in play. Every visitor may see all of it."""

    def bots(self) -> Sequence[str]:
        """Return the names that the list of games offers as filters."""

    def games(self, wanted: GameFilter) -> GameList: ...

    def replay(self, number: int, request: Request) -> Replay | None:
        """Return a stored game, or None if it is not stored. Raise status 404 if it never will be."""


class RunSource:
    """This source shows a run's folder, with every card and note.

    It raises `UsageError` if the folder holds no run.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.title = folder.resolve().name
        self.feed = RunFeed(folder, awaits_resume=True)
        with GameStore.open(folder) as store:
            self.rules = RunSettings.read(store).rules

    def bots(self) -> list[str]:
        with GameStore.open(self._folder) as store:
            return sorted(RunSettings.read(store).names, key=str.lower)

    def games(self, wanted: GameFilter) -> GameList:
        with GameStore.open(self._folder) as store:
            return find_games(store, wanted)

    def replay(self, number: int, request: Request) -> Replay | None:
        with GameStore.open(self._folder) as store:
            played, settings = store.game(number), RunSettings.read(store)
        if played:
            return Replay(played, time=settings.time, is_private=True)
        if (total := total_games(settings)) is not None and number > total:
            raise HTTPException(404, f"This run has no game {number}. Its last is game {total}.")
        return None
