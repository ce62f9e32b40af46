"""This module steps through a game with the keyboard: a stored game, or one that bots are playing."""

import math
from collections.abc import Callable
from typing import Final

import trio
from rich.console import Console, Group, RenderableType
from rich.text import Text

from handfoot_harness.formatting.rules_text import explain_rules
from handfoot_harness.frames import ALL_HANDS, Frame, Viewpoint
from handfoot_harness.frames.stored_games import StoredGame
from handfoot_harness.replay.review_pane import ReplayAnalysis
from handfoot_harness.terminal.card_table import CardTable
from handfoot_harness.terminal.help_lines import HelpPages, key_line
from handfoot_harness.terminal.keys import REDRAW, ChangeSource, draw, next_key, open_screen
from handfoot_harness.terminal.playback import Playback, has_note, starts_round, starts_turn

_JUMPS: Final[dict[str, tuple[int, Callable[[Frame], bool]]]] = {
    key: (direction, wanted)
    for back, forward, wanted in (
        (("left", "h"), ("right", "l"), lambda _: True),
        (("up", "k"), ("down", "j"), starts_turn),
        (("page up", "["), ("page down", "]"), starts_round),
    )
    for direction, keys in ((-1, back), (1, forward))
    for key in keys
}
_KEYS: Final = (
    ("← →  h l", "an action back or forward"),
    ("↑ ↓  k j", "a turn"),
    ("[ ]  PgUp PgDn", "a round"),
    ("g G  Home End", "the start or the end"),
    ("N n", "the previous or the next note"),
    ("M m", "the previous or the next mistake (in a replay)"),
    ("space", "play or pause"),
    ("+ -", "faster or slower"),
    ("0 1 2 3", "see only what that seat sees"),
    ("a", "see all hands"),
    ("p", "this position in Python (in a replay)"),
    ("q", "quit"),
)
_LEGEND: Final = (
    ("13+13", "the cards in a hand, and in a back hand that lies face down"),
    ("T X R B", "ten, joker, red three, black three"),
    ("[K] [K+R]", "a canasta of kings, and one with a red three on it"),
    ("▂▄▆█", "the left team's chance of winning, over the whole game"),
)


def snippet(game: StoredGame, step: int) -> str:
    """Return Python code that loads the position at this step."""
    return (
        "from handfoot_harness import position\n"
        f"here = position({game.source!r}, game={game.number}, step={step})\n"
        "print(here.view)  # here.round has every card\n"
        'print(here.ask("my_bot.py"), "was", here.played)'
    )


class Viewer:
    """This is the full screen on which a game is watched.

    A stored game starts paused. A game in play starts playing, and the viewer closes at its end.
    """

    def __init__(
        self, playback: Playback, stored: StoredGame | None = None, *, spoilers: bool = True
    ) -> None:
        self.playback, self._spoilers = playback, spoilers
        self._is_playing = stored is None
        self._is_done = False
        self._stored = stored
        self._analysis = ReplayAnalysis(stored.played.record, playback.frame) if stored else None
        self._waiting_jump = 0
        """The direction of a jump to a mistake that was asked for before the mistakes were known."""
        self._overlay: RenderableType | None = None
        self._remark = ""

    async def run(self, console: Console, game: ChangeSource | None = None) -> None:
        async with trio.open_nursery() as nursery:
            if self._analysis:
                nursery.start_soon(self._analysis.run)
            await self._show(console, game)
            nursery.cancel_scope.cancel()

    async def _show(self, console: Console, game: ChangeSource | None) -> None:
        playback = self.playback
        async with open_screen(console) as keys:
            while not self._is_done:
                if self._waiting_jump:
                    self._jump_to_mistake(self._waiting_jump)
                due = playback.advance() if self._is_playing and not self._overlay else math.inf
                if self._is_playing and playback.frame.result:
                    if not self._stored:
                        return
                    self._is_playing = False
                if not keys.statistics().current_buffer_used:  # a held key outruns the drawing
                    draw(console, self)
                key = await next_key(keys, due, self._analysis or (game if playback.has_caught_up else None))
                if key is None:
                    return
                if key != REDRAW:
                    self.press(key)

    def press(self, key: str) -> None:
        playback, self._remark, self._waiting_jump = self.playback, "", 0
        if self._overlay:
            if not (isinstance(self._overlay, HelpPages) and self._overlay.press(key)):
                self._overlay = None
        elif key in _JUMPS:
            self._is_playing = False
            direction, wanted = _JUMPS[key]
            if not playback.seek(direction, wanted):
                playback.go_to(direction * math.inf)
        elif key in ("home", "g", "end", "G"):
            self._is_playing = False
            playback.go_to(0 if key in ("home", "g") else math.inf)
        elif key in ("n", "N"):
            self._is_playing = False
            if not playback.seek(1 if key == "n" else -1, has_note):
                self._remark = f"There is no {'later' if key == 'n' else 'earlier'} note."
        elif key in ("m", "M") and self._analysis:
            self._is_playing = False
            self._jump_to_mistake(1 if key == "m" else -1)
        elif key == " ":
            self._is_playing = not self._is_playing
            playback.go_to(playback.step)
        elif key in ("+", "=", "-"):
            playback.change_pace(faster=key != "-")
        elif key == "a" or key in map(str, range(len(playback.frame.seats))):
            playback.viewpoint = ALL_HANDS if key == "a" else Viewpoint.of(int(key))
        elif key == "?":
            self._overlay = HelpPages(
                ("Keys", _KEYS), ("The table", _LEGEND), *explain_rules(playback.frame.rules)
            )
        elif key == "p" and self._stored:
            code = snippet(self._stored, playback.step)
            self._overlay = Group(
                Text("This position in Python", "bold"), "", code, "", key_line("any key:back")
            )
        elif key in ("q", "Q", "\x04"):
            self._is_done = True

    def _jump_to_mistake(self, direction: int) -> None:
        """Go to the nearest mistake of a seat whose hand is shown, or wait until the mistakes are known."""
        if self._analysis and self._analysis.refusal:
            self._remark = "This game has no review."
            return
        if not (self._analysis and self._analysis.is_complete):
            self._waiting_jump, self._remark = direction, "Reviewing the game…"
            return
        self._waiting_jump, self._remark = 0, ""
        seats = self.playback.viewpoint.seats
        steps = {step for step, mistake in self._analysis.mistakes.items() if mistake.seat in seats}
        if not self.playback.seek(direction, lambda frame: frame.step in steps):
            self._remark = f"There is no {'later' if direction > 0 else 'earlier'} clear mistake."

    def __rich__(self) -> RenderableType:
        if self._overlay:
            return self._overlay
        playback, frame = self.playback, self.playback.frame
        seats = playback.viewpoint.seats
        caption = [
            f"game {self._stored.number}" if self._stored else "",
            f"step {playback.step}"
            + (f"/{self._stored.last_step}" if self._stored and self._spoilers else ""),
            f"seat {min(seats)}'s view" if len(seats) == 1 else "",
        ]
        if self._is_playing:
            keys = key_line("space:pause", f"+ -:pace {playback.pace:g} s", "← →:step", "?:keys", "q:quit")
        else:
            more = ("m:mistake", "space:play", "p:Python") if self._stored else ("[ ]:round", "space:play")
            keys = key_line("← →:action", "↑ ↓:turn", *more, "?:keys", "q:quit")
        analysis = self._analysis.lines(frame, seats, spoilers=self._spoilers) if self._analysis else []
        footer = Group(*analysis, Text(self._remark, "bold") if self._remark else keys)
        return CardTable(frame, playback.log(), " · ".join(filter(None, caption)), footer)
