"""This module offers a session's finished games for review. The game in play is never offered."""

from collections.abc import Mapping
from pathlib import Path

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request

from handfoot import Rules
from handfoot_harness.live.feed import Ending, NotInPlayError, OnFeedEvents, OnFrames
from handfoot_harness.store.listing import GameFilter, GameList
from handfoot_harness.web.source import Replay, RunSource


class _NoGamesInPlay:
    """This feed shows nothing, so that a player cannot look at the other hands through the watching pages."""

    async def watch(self, on_event: OnFeedEvents, *, moves: bool = False) -> None:
        await on_event([Ending.FINISHED])
        await trio.sleep_forever()

    async def follow(self, on_event: OnFrames, game: int = 0, *, skip_game: int = 0) -> None:
        raise NotInPlayError(game)


class SessionSource:
    """This is a `Source` of games that each have a run folder of their own. `folders` may grow."""

    title = "play"
    feed = _NoGamesInPlay()

    def __init__(self, folders: Mapping[int, Path], rules: Rules) -> None:
        self._folders, self.rules = folders, rules

    def bots(self) -> list[str]:
        return RunSource(self._folders[1]).bots() if self._folders else []

    def games(self, wanted: GameFilter) -> GameList:
        newest_first = sorted(self._folders.items(), reverse=True)
        return GameList(
            [
                row._replace(number=number)
                for number, folder in newest_first
                for row in RunSource(folder).games(wanted).rows
            ]
        )

    def replay(self, number: int, request: Request) -> Replay | None:
        if not (folder := self._folders.get(number)):
            raise HTTPException(404, f"There is no finished game {number}.")
        return RunSource(folder).replay(1, request)
