"""This module plays one game after another, and decides what the browser may see of each."""

import itertools
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import trio

from handfoot import Action, View
from handfoot_harness.errors import HandfootError
from handfoot_harness.frames import ALL_HANDS, SPECTATOR, Viewpoint
from handfoot_harness.machine.event_loop import leaves
from handfoot_harness.play.game import GameInPlay, create_game
from handfoot_harness.tournament.settings import RunSettings
from handfoot_harness.web.frame_json import FrameWriter


def _question_json(view: View) -> dict[str, Any]:
    """Return what the page needs to offer the legal moves, so that it need not know the rules."""
    effects = [view.effect(action) for action in view.legal]
    return {
        "legal": view.legal,
        "about": view.question,
        "layable": sorted({card for each in effects if each.laid and not each.taken for card in each.played}),
        "takes": max(len(each.taken) for each in effects),
    }


class PlaySession:
    """This holds the current game, so that every tab and every reload shows the same one.

    Only one seat's cards are shown at a time. When several people share the screen, the hands are hidden
    until the next of them asks to see theirs.
    """

    game: GameInPlay

    def __init__(self, seats: Sequence[str], settings: RunSettings, out: Path | None) -> None:
        self._seats, self._settings, self._out = seats, settings, out
        self.rules = settings.rules
        self.folders: dict[int, Path] = {}
        """The folder of each finished game, by its number in this session."""
        self.changed = trio.Event()
        """This event is set, and then replaced, at every change."""
        self.seat: int | None = None
        """The seat whose cards are shown."""
        self._number, self._notice, self._has_moved = 0, "", False
        self._again = trio.Event()
        self._restart_frames()

    async def run(
        self,
        on_stored: Callable[[Path], None],
        task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        """Play games for ever. This has started once the first game is dealt."""

        async def show(number: int, folder: Path, game: GameInPlay) -> None:
            self.game, self._number, self._notice, self._has_moved = game, number, "", False
            self.seat = next(iter(game.people)) if len(game.people) == 1 else None
            self._restart_frames()
            self._again = trio.Event()
            self._listen()
            if number == 1:
                task_status.started()
            while not game.is_over:
                await self.changed.wait()
            on_stored(folder)

        while True:
            number = self._number + 1
            seed = self._settings.seed if number == 1 else f"{self._settings.seed}-{number}"
            try:
                with create_game(self._seats, replace(self._settings, seed=seed), self._next_out()) as one:
                    self._folder = one.run.folder
                    await one.play(partial(show, number, one.run.folder))
            except* HandfootError as errors:
                if not self.folders or self._number == number:
                    raise
                self._notice = f"The next game cannot start. {next(leaves(errors))}"
                self._again = trio.Event()
                self._announce()
            await self._again.wait()

    @property
    def position(self) -> str:
        """Return a text that changes with every move, so that a move from a stale page can be refused."""
        return f"{self._version}/{len(self.game.frames(self._viewpoint))}"

    def state(self, version: str, start: int) -> dict[str, Any]:
        """Return a message for a browser that already has `start` frames of `version`."""
        for frame in self.game.frames(self._viewpoint)[len(self._writer.written) :]:
            self._writer.add(frame)
        start = min(start, len(self._writer.written)) if version == self._version else 0
        view = self.game.question
        is_shown = view is not None and view.seat == self.seat
        return {
            "game": self._number,
            "version": self._version,
            "position": self.position,
            "start": start,
            "frames": self._writer.written[start:],
            "seat": self.seat,
            "nextSeat": view.seat if view and not is_shown else None,
            "question": _question_json(view) if view and is_shown else None,
            "canUndo": self.game.can_undo,
            "hasMoved": self._has_moved,
            "notice": self._notice,
        }

    async def move(self, actions: Sequence[Action]) -> None:
        """Play actions for the seat that is shown, or raise `IllegalActionError`."""
        assert self.seat is not None
        try:
            await self.game.answer(self.seat, actions)
            self._has_moved = True
        finally:
            self._listen()  # `answer` replaces the game's listener while it waits

    def undo(self) -> None:
        self._restart_frames()
        self.game.undo()

    def reveal(self) -> None:
        """Show the cards of the person whom the referee is waiting for."""
        if view := self.game.question:
            self.seat = view.seat
            self._restart_frames()
            self._announce()

    def play_again(self) -> None:
        if self.game.is_over:
            self._notice = "Starting the next game…"
            self._again.set()
            self._announce()

    @property
    def _viewpoint(self) -> Viewpoint:
        if self.seat is not None:
            return Viewpoint.of(self.seat)
        return SPECTATOR if self.game.people else ALL_HANDS

    def _next_out(self) -> Path | None:
        """Return the folder for the next game. Later games go beside the first, as NAME-2, NAME-3..."""
        if self._out is None or not self._number:
            return self._out
        names = (Path(f"{self._out.resolve()}-{n}") for n in itertools.count(self._number + 1))
        return next(path for path in names if not path.exists())

    def _restart_frames(self) -> None:
        self._version, self._writer = secrets.token_hex(8), FrameWriter()

    def _listen(self) -> None:
        self.game.on_change = self._on_change
        self._on_change()

    def _on_change(self) -> None:
        view = self.game.question
        if view and self.seat not in (None, view.seat):
            self.seat = None
            self._restart_frames()
        if self.game.is_over:
            self.folders.setdefault(self._number, self._folder)
        self._announce()

    def _announce(self) -> None:
        self.changed.set()
        self.changed = trio.Event()
