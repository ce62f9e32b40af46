"""This module plays one game after another for `handfoot play --web`, and serves a site for each screen."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Final

import trio
from starlette.requests import Request
from starlette.responses import Response

from handfoot_harness.errors import HandfootError
from handfoot_harness.frames.frame import seat_label
from handfoot_harness.machine.event_loop import leaves
from handfoot_harness.play.game import GameInPlay, OneGame, create_game
from handfoot_harness.play.web.routes import PLAY_STATIC, PLAY_TEMPLATES, screen_routes
from handfoot_harness.play.web.screen import Screen
from handfoot_harness.play.web.source import SessionSource
from handfoot_harness.tournament.settings import RunSettings
from handfoot_harness.web.site import Link, Site

_LINKS: Final = (Link("Play", "/"), Link("Games", "/games"), Link("Rules", "/rules"))


class PlaySession:
    """A session seats the same players in game after game. Each person has a screen, or all share one."""

    def __init__(
        self, seats: Sequence[str], settings: RunSettings, out: Path | None, *, one_screen: bool = False
    ) -> None:
        self._seats, self._settings, self._out, self._one_screen = seats, settings, out, one_screen
        self.screens: dict[str, Screen] = {}
        """By the label of its seat, or "" for the only screen. It is filled once the first game is dealt."""
        self._folders: dict[int, Path] = {}
        """The folder of each finished game, by its number in this session."""
        self._number = 0
        self._again = trio.Event()

    async def run(
        self,
        on_stored: Callable[[Path], None],
        task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        """Play games for ever. This has started once the first game is dealt."""

        async def show(number: int, one: OneGame, game: GameInPlay) -> None:
            def offer_replay() -> None:
                if game.is_over:
                    self._folders[number] = one.run.folder

            self._number, self._again = number, trio.Event()
            self.screens = self.screens or self._create_screens(one, game)
            game.listeners.append(offer_replay)
            offer_replay()
            for screen in self.screens.values():
                screen.show(game, number, f"/games/{number}")
            if number == 1:
                task_status.started()
            while not game.is_over:
                await game.changed()
            on_stored(one.run.folder)

        while True:
            number = self._number + 1
            seed = self._settings.seed if number == 1 else f"{self._settings.seed}-{number}"
            try:
                with create_game(self._seats, replace(self._settings, seed=seed), self._next_out()) as one:
                    await one.play(partial(show, number, one))
            except* HandfootError as errors:
                if not self._folders or self._number == number:
                    raise
                self._again = trio.Event()
                for screen in self.screens.values():
                    screen.wants_again = False
                    screen.notify(f"The next game cannot start. {next(leaves(errors))}")
            await self._again.wait()

    def site(self, screen: Screen, *, only_localhost: bool) -> Site:
        """Return the site of one screen. Its secret path is its only login."""

        async def find_screen(_: Request) -> Screen:
            return screen

        def page(request: Request, template: str, /, **context: object) -> Response:
            return site.page(request, template, **context)

        site = Site(
            SessionSource(self._folders, self._settings.rules),
            routes=[*screen_routes("", find_screen, page), PLAY_STATIC],
            templates=PLAY_TEMPLATES,
            only_localhost=only_localhost,
            private=True,
        )
        site.templates.globals["links"] = _LINKS
        return site

    def _create_screens(self, one: OneGame, game: GameInPlay) -> dict[str, Screen]:
        if self._one_screen or len(game.people) < 2:
            return {"": Screen(list(game.people), self._on_again)}
        return {
            seat_label(one.specs[seat].name, seat): Screen([seat], self._on_again) for seat in game.people
        }

    def _on_again(self) -> None:
        """Deal once every screen has asked, so that nobody loses the score that they are reading."""
        waiting = ", ".join(label for label, screen in self.screens.items() if not screen.wants_again)
        if all(screen.wants_again for screen in self.screens.values()):
            self._again.set()
        for screen in self.screens.values():
            screen.notify(f"The next game waits for {waiting}." if waiting else "Starting the next game…")

    def _next_out(self) -> Path | None:
        """Return the folder for the next game. Later games go beside the first, as NAME-2, NAME-3..."""
        if self._out is None or not self._number:
            return self._out
        names = (Path(f"{self._out.resolve()}-{n}") for n in itertools.count(self._number + 1))
        return next(path for path in names if not path.exists())
