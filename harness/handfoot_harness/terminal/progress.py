"""This module shows a run's progress: live in a terminal, and as an occasional line in a pipe."""

import itertools
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Final

import trio
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from handfoot_harness.formatting.figures import adjusted_margin, margin
from handfoot_harness.printing import quantity
from handfoot_harness.terminal.console import remark
from handfoot_harness.terminal.results import evidence_view, pairings_table, standings_table
from handfoot_harness.tournament.scoreboard import Scoreboard

_REFRESH_SECONDS: Final = 0.25
_SECONDS_BETWEEN_FIRST_LINES: Final = (10,) * 6
_SECONDS_BETWEEN_LATER_LINES: Final = 30
_LINES_AROUND_THE_STANDINGS: Final = 12


class Speed:
    """This measures games a second from the first finished game, which leaves out builds and starts."""

    def __init__(self) -> None:
        self._before: int | None = None
        self._first: tuple[float, int] | None = None

    def describe_run(self, board: Scoreboard) -> str:
        return self.describe(board.games, board.total, may_stop_early=bool(board.settings.stopping))

    def describe(self, games: int, total: int | None, *, may_stop_early: bool = False) -> str:
        """Return the count of games, the speed, and the time that is left."""
        now = time.monotonic()
        if self._before is None:
            self._before = games
        if self._first is None and games > self._before:
            self._first = now, games
        parts = [quantity(games, "game") if total is None else f"{games:,}/{total:,} games"]
        if self._first and games > self._first[1]:
            rate = (games - self._first[1]) / (now - self._first[0])
            parts.append(f"{rate:,.1f} games/s" if rate >= 1 else f"{60 * rate:.1f} games/min")
            if total is not None:
                at_most = "at most " if may_stop_early else ""
                parts.append(f"{at_most}{_clock((total - games) / rate)} left")
        return " · ".join(parts)


def progress_bar(games: int, total: int | None, text: str) -> RenderableType:
    line = Table.grid(padding=(0, 2))
    line.add_row(ProgressBar(total=total, completed=games, width=24), Text(text))
    return line


def progress_view(board: Scoreboard, speed: Speed, height: int) -> RenderableType:
    line = progress_bar(board.games, board.total, speed.describe_run(board))
    if not board.games:
        return line
    results = board.results()
    if len(results.standings) == 2:
        gap = pairings_table(results.pairings)
        evidence = [evidence_view(results), ""] if board.settings.stopping else []
        return Group(standings_table(results), "", gap, "", *evidence, line)
    best = replace(results, standings=results.standings[: max(height - _LINES_AROUND_THE_STANDINGS, 3)])
    return Group(standings_table(best), "", line)


def progress_line(board: Scoreboard, speed: Speed) -> str:
    """Return the progress as one line of plain text. A match's line also has its result so far."""
    parts = [speed.describe_run(board)]
    if board.games and len(board.settings.entrants) == 2:
        pairing = board.results().pairings[0]
        if pairing.adjusted_margin:
            parts.append(f"{pairing.a} {adjusted_margin(pairing)} luck-adjusted points")
        elif pairing.margin:
            parts.append(f"{pairing.a} {margin(pairing)} points")
        if test := pairing.until_sure:
            parts.append(f"{max(test.ahead, test.within):.0%} of the evidence")
        if sprt := pairing.sprt:
            parts.append(f"LLR {sprt.llr:+.2f} of ±{sprt.bound:.2f}")
    return " · ".join(parts)


async def show_progress(console: Console, board: Callable[[], Scoreboard], *, animate: bool) -> None:
    """Show the progress of `board` until cancelled."""
    speed = Speed()
    await show_until_cancelled(
        console,
        view=lambda: progress_view(board(), speed, console.height),
        line=lambda: progress_line(board(), speed),
        each_second=lambda: speed.describe_run(board()),  # so that it sees when the first game ends
        animate=animate,
    )


async def show_until_cancelled(
    console: Console,
    *,
    view: Callable[[], RenderableType],
    line: Callable[[], str],
    each_second: Callable[[], object],
    animate: bool,
) -> None:
    """Keep `view` on the screen if `animate` is set. If not, call `each_second` and at times print `line`."""
    if not animate:
        for seconds in itertools.chain(
            _SECONDS_BETWEEN_FIRST_LINES, itertools.repeat(_SECONDS_BETWEEN_LATER_LINES)
        ):
            for _ in range(seconds):
                each_second()
                await trio.sleep(1)
            remark(console, line())
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        while True:
            began = time.monotonic()
            live.update(view(), refresh=True)
            # With many bots the ratings take a while, and must not take the referee's time.
            await trio.sleep(min(max(_REFRESH_SECONDS, 20 * (time.monotonic() - began)), 2))


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
