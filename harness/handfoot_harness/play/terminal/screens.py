"""This module chooses how to show a game in play."""

import math
from collections.abc import Sequence

from rich.console import Console

from handfoot_harness.frames import ALL_HANDS
from handfoot_harness.play.game import GameInPlay
from handfoot_harness.play.seats import SeatSpec
from handfoot_harness.play.terminal.plain_game import show_in_lines
from handfoot_harness.play.terminal.prompt import Prompt
from handfoot_harness.replay.viewer import Viewer
from handfoot_harness.terminal.card_table import print_table
from handfoot_harness.terminal.keys import has_keys_and_screen
from handfoot_harness.terminal.playback import DEFAULT_PACE, Playback


class GameScreens:
    """This shows a game as plain lines, as a prompt for a person, or as a viewer for bots."""

    def __init__(self, console: Console, pace: float | None, *, plain: bool) -> None:
        self._console, self._pace = console, pace
        self._plain = plain or not has_keys_and_screen(console)
        self._playback: Playback | None = None

    def is_passed_around(self, specs: Sequence[SeatSpec]) -> bool:
        """Return whether several people will share a screen that hides their hands from each other."""
        return not self._plain and sum(spec.word == "human" for spec in specs) > 1

    async def show(self, game: GameInPlay) -> None:
        pace = DEFAULT_PACE if self._pace is None else self._pace
        if self._plain:
            await show_in_lines(self._console, game, self._pace or 0)
        elif game.people:
            prompt = Prompt(game, pace)
            self._playback = prompt.playback
            await prompt.run(self._console)
        else:
            self._playback = Playback(game.frames, ALL_HANDS, pace)
            await Viewer(self._playback).run(self._console, game)

    def show_end(self) -> None:
        """Print a finished game's last table with every hand, because a full screen vanishes on exit."""
        if playback := self._playback:
            playback.viewpoint = ALL_HANDS
            playback.go_to(math.inf)
            print_table(
                self._console,
                playback.frame,
                [line for frame in playback.frames[-2:] for line in frame.lines],
            )
