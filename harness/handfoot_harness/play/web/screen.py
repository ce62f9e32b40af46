"""This module decides what the browsers at one address may see of a game in play, and may do in it."""

import secrets
from collections.abc import Callable, Collection, Sequence
from typing import Any

import trio

from handfoot import Action, View
from handfoot_harness.frames import ALL_HANDS, SPECTATOR, Frame, Viewpoint
from handfoot_harness.play.game import GameInPlay
from handfoot_harness.web.frame_json import FrameWriter


class Screen:
    """A screen belongs to the people in `seats`, and every tab and every reload shows the same on it.

    It shows one seat's cards at a time. When several people share it, the hands are hidden until the next
    of them asks to see theirs. Without `on_again`, it does not offer another game.
    """

    game: GameInPlay

    def __init__(self, seats: Collection[int], on_again: Callable[[], None] | None = None) -> None:
        self.seats, self._on_again = seats, on_again
        self.changed = trio.Event()
        """This event is set, and then replaced, whenever the state may have changed."""
        self.wants_again = False
        self.last_command_at = trio.current_time()
        self._number, self._review_path, self._notice = 0, "", ""
        self._revealed: int | None = None
        self._has_moved = False
        self._frames: Sequence[Frame] = []
        self._version, self._writer = secrets.token_hex(8), FrameWriter()

    def show(self, game: GameInPlay, number: int, review_path: str) -> None:
        """Put a new game on the screen. `review_path` is the page of its replay, once it is over."""
        self.game, self._number, self._review_path = game, number, review_path
        self._revealed = next(iter(self.seats)) if len(self.seats) == 1 else None
        self._has_moved = self.wants_again = False
        game.listeners.append(self._announce)
        self.notify("")

    def notify(self, notice: str) -> None:
        self._notice = notice
        self._announce()

    @property
    def seat(self) -> int | None:
        """Return the seat whose cards are shown."""
        return None if self._next_seat is not None else self._revealed

    @property
    def question(self) -> View | None:
        """Return the view of the seat that is shown, if it has to move."""
        view = self.game.question
        return view if view and view.seat == self._revealed else None

    @property
    def position(self) -> str:
        """Return a text that changes with every move, so that a move from a stale page can be refused."""
        self._write_frames()
        return f"{self._version}/{len(self._frames)}"

    def state(self, version: str, start: int) -> dict[str, Any]:
        """Return a message for a browser that already has `start` frames of `version`."""
        position, view = self.position, self.question
        start = min(start, len(self._frames)) if version == self._version else 0
        return {
            "game": self._number,
            "version": self._version,
            "position": position,
            "start": start,
            "frames": self._writer.written[start:],
            "seat": self.seat,
            "nextSeat": self._next_seat,
            "question": _question_json(view) if view else None,
            "canUndo": bool(view) and self.game.can_undo,
            "canPlayAgain": bool(self._on_again) and not self.wants_again,
            "hasMoved": self._has_moved,
            "notice": self._notice,
            "review": self._review_path,
        }

    async def move(self, actions: Sequence[Action]) -> None:
        """Play actions for the seat that is shown, or raise `IllegalActionError`."""
        assert self.seat is not None
        await self.game.answer(self.seat, actions)
        self._has_moved = True

    def reveal(self) -> None:
        """Show the cards of the person at this screen whom the referee is waiting for."""
        if self._next_seat is not None:
            self._revealed = self._next_seat
            self._announce()

    def play_again(self) -> None:
        if self.game.is_over and self._on_again and not self.wants_again:
            self.wants_again = True
            self._on_again()

    @property
    def _next_seat(self) -> int | None:
        """Return the seat to which the screen must be passed."""
        view = self.game.question
        return view.seat if view and view.seat in self.seats and view.seat != self._revealed else None

    def _write_frames(self) -> None:
        """Bring the JSON up to date. After an undo, or for another seat or game, it gets a new version."""
        if self.seat is not None:
            viewpoint = Viewpoint.of(self.seat)
        else:
            viewpoint = SPECTATOR if self.game.people else ALL_HANDS
        frames = self.game.frames_to_send(viewpoint)
        if frames[: len(self._frames)] != self._frames:
            self._version, self._writer = secrets.token_hex(8), FrameWriter()
        self._frames = frames
        for frame in frames[len(self._writer.written) :]:
            self._writer.add(frame)

    def _announce(self) -> None:
        self.changed.set()
        self.changed = trio.Event()


def _question_json(view: View) -> dict[str, Any]:
    """Return what the page needs to offer the legal moves, so that it need not know the rules."""
    effects = [view.effect(action) for action in view.legal]
    return {
        "legal": view.legal,
        "about": view.question,
        "layable": sorted({card for each in effects if each.laid and not each.taken for card in each.played}),
        "takes": max(len(each.taken) for each in effects),
    }
