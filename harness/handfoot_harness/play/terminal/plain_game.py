"""This module shows a game in plain lines, for a pipe or a screen reader. Moves come from standard input."""

import os
import sys
from typing import Final

import trio
from rich.console import Console

from handfoot import IllegalActionError, Team, View
from handfoot_harness.errors import UsageError
from handfoot_harness.formatting.rules_text import explain_rules
from handfoot_harness.frames import ALL_HANDS
from handfoot_harness.frames.words import refusal_text
from handfoot_harness.play.game import GameInPlay
from handfoot_harness.play.terminal.prompt import (
    HELP,
    HINT,
    QUIT,
    UNDO,
    first_viewpoint,
    moves_help,
    situation,
    undo_text,
)
from handfoot_harness.play.terminal.typed_moves import MAX_LINE_LENGTH, read_moves
from handfoot_harness.terminal.help_lines import help_table
from handfoot_harness.terminal.log import write_lines

_INPUT_ADVICE: Final = "A `human` seat reads one move on each line; the game is not scored."


async def show_in_lines(console: Console, game: GameInPlay, pace: float) -> None:
    """Print the game as it is played, until it is over or a person leaves."""
    viewpoint = first_viewpoint(game) if game.people else ALL_HANDS
    moves, shown = _TypedLines(), 0
    while True:
        if frames := game.frames(viewpoint)[shown:]:
            for frame in frames:
                write_lines([frame])
                await trio.sleep(pace)
            shown += len(frames)
        elif game.is_over:
            return
        elif view := game.question:
            if not await _ask(console, game, view, moves):
                return
            shown = min(shown, len(game.frames(viewpoint)))  # fewer after an undo
        else:
            await game.changed()


async def _ask(console: Console, game: GameInPlay, view: View, moves: "_TypedLines") -> bool:
    """Ask a person for a move, and play it. Return False if the person leaves."""
    print(_describe(view))
    while True:
        print("> ", end="", flush=True)
        with trio.CancelScope() as scope:
            game.on_change = scope.cancel  # another seat's fault can end the game
            typed = await moves.read()
        if scope.cancel_called:
            print()
            return True
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            print()
        if typed in QUIT:
            return False
        if typed in HELP:
            console.print(help_table(moves_help(view.rules), *explain_rules(view.rules)))
            continue
        if typed == HINT and (hint := game.hint()):
            print(hint.text)
            continue
        if typed in UNDO:
            print(undo_text(game.undo()))
            return True
        try:
            actions = read_moves(typed, view)
        except IllegalActionError as error:
            print(refusal_text(error))
        else:
            await game.answer(view.seat, actions)
            return True


def _describe(view: View) -> str:
    hands = (
        f"{size}{'+back' * back}" for size, back in zip(view.hand_sizes, view.has_back_hand, strict=True)
    )
    return "\n".join(
        [
            f"  Your team:  {_describe_team(view.us)}",
            f"  Their team: {_describe_team(view.them)}",
            f"  Stock {view.stock_size}; hands {', '.join(hands)}",
            f"  Pile, top card last: {' '.join(view.pile) or 'empty'}",
            *[f"  Due after the opening: {' '.join(view.due)}"] * bool(view.due),
            f"  Your hand (seat {view.seat}): {' '.join(view.hand)}",
            f"  {situation(view)}: {', '.join(view.legal)}",
        ]
    )


def _describe_team(team: Team) -> str:
    parts = (
        "" if team.opened else f"{team.points} of {team.threshold} to open",
        f"melds {' '.join(map(str, team.melds.values()))}" * bool(team.melds),
        f"canastas {' '.join(map(str, team.canastas))}" * bool(team.canastas),
        f"red threes {team.red_threes}" * bool(team.red_threes),
    )
    return "; ".join(filter(None, parts))


class _TypedLines:
    """This reads lines from standard input.

    It avoids `sys.stdin.readline`, because a thread that waits there holds a lock that Python needs to exit.
    """

    def __init__(self) -> None:
        self._waiting = b""

    async def read(self) -> str:
        while b"\n" not in self._waiting and len(self._waiting) <= MAX_LINE_LENGTH:
            data = sys.stdin and await trio.to_thread.run_sync(os.read, 0, 4096, abandon_on_cancel=True)
            if not (data or self._waiting):
                print()
                raise UsageError(f"The input ended before the game did. {_INPUT_ADVICE}")
            self._waiting += data or b"\n"
        line, _, self._waiting = self._waiting.partition(b"\n")
        if len(line) > MAX_LINE_LENGTH:
            print()
            raise UsageError(
                f"A line of input is longer than the limit of {MAX_LINE_LENGTH} bytes. {_INPUT_ADVICE}",
            )
        return line.decode("utf-8-sig", "replace").strip().lower()
