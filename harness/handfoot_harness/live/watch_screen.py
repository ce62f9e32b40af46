"""This module shows a run or a league in a terminal: the standings, the tables in play, and one game."""

import math
from collections.abc import Callable, Sequence
from typing import Final

import trio
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment, SegmentLines
from rich.table import Table
from rich.text import Text

from handfoot_harness.formatting.figures import rating, unsigned
from handfoot_harness.frames import ALL_HANDS, Frame
from handfoot_harness.frames.frame import team_names
from handfoot_harness.frames.words import one_line
from handfoot_harness.live.feed import Feed, FeedEvent, FrameBatch, Leaderboard, NotInPlayError, TableInPlay
from handfoot_harness.live.snapshot import FeedSnapshot
from handfoot_harness.model.game_ids import game_name
from handfoot_harness.printing import quantity
from handfoot_harness.ratings.ranks import ranks
from handfoot_harness.terminal.card_table import CardTable
from handfoot_harness.terminal.help_lines import key_line
from handfoot_harness.terminal.keys import draw, has_keys_and_screen, next_key, open_screen
from handfoot_harness.terminal.log import write_lines
from handfoot_harness.terminal.playback import DEFAULT_PACE, Playback
from handfoot_harness.terminal.results import standings_table

_NAME_LIMIT: Final = 90
_RETRY_SECONDS: Final = 0.3
_RESULT_SECONDS: Final = 4
_TABLE_HEIGHT: Final = 20
"""What the card table, a few lines of its log and the keys need."""


async def show_feed(
    console: Console, feed: Feed, title: str, pace: float | None, game: int = 0
) -> FeedSnapshot:
    """Show a feed until play stops or the user leaves, and return its last snapshot.

    `game` is the first game to follow.
    """
    snapshot = FeedSnapshot()
    first_event = snapshot.changed
    view = (
        _Screen(console, feed, snapshot, title, DEFAULT_PACE if pace is None else pace)
        if has_keys_and_screen(console)
        else _Lines(feed, snapshot, pace or 0)
    )

    async def show() -> None:
        await first_event.wait()
        if not snapshot.ending:
            await view.run(game)
            nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(show)
        await feed.watch(view.on_event)
        nursery.cancel_scope.cancel()
    return snapshot


def _progress(board: Leaderboard) -> str:
    if board.total_games is None:
        return quantity(board.games, "game")
    return f"{board.games:,} of {quantity(board.total_games, 'game')}"


def _safe(name: str) -> str:
    return one_line(name, _NAME_LIMIT)


def _versus(table: TableInPlay) -> str:
    return " v ".join(map(_safe, team_names(table.seats)))


class _Lines:
    """This shows a feed as plain lines."""

    def __init__(self, feed: Feed, snapshot: FeedSnapshot, pace: float) -> None:
        self._feed, self._snapshot, self._pace = feed, snapshot, pace
        self._game = 0

    async def on_event(self, events: Sequence[FeedEvent]) -> None:
        snapshot = self._snapshot
        before = snapshot.leaderboard, [table.game for table in snapshot.tables.listed]
        await snapshot.on_event(events)
        if snapshot.ending:
            return
        if (board := snapshot.leaderboard) and board != before[0]:
            results = board.results
            ratings = (f"{_safe(each.name)} {rating(each, results)}" for each in results.standings)
            print(f"standings after {_progress(board)}: {', '.join(ratings)}", flush=True)
        if (tables := snapshot.tables.listed) and [table.game for table in tables] != before[1]:
            print(
                "in play:",
                ", ".join(f"game {game_name(each.game)} ({_versus(each)})" for each in tables),
                flush=True,
            )

    async def run(self, game: int) -> None:
        while True:
            await self._feed.follow(self._write, game, skip_game=self._game)
            game = 0
            await trio.sleep(_RETRY_SECONDS)

    async def _write(self, frame_batch: FrameBatch) -> None:
        self._game = frame_batch.game
        for frame in frame_batch.frames:
            write_lines([frame], mark=f"game {game_name(frame_batch.game)}: ")
            await trio.sleep(self._pace)


class _Screen:
    """This shows a feed on a full screen."""

    def __init__(self, console: Console, feed: Feed, snapshot: FeedSnapshot, title: str, pace: float) -> None:
        self._console = console
        self.on_change: Callable[[], None] = lambda: None
        self._feed, self._snapshot, self._title = feed, snapshot, _safe(title)
        self._frames: list[Frame] = []
        self._playback = Playback(lambda _: self._frames, ALL_HANDS, pace)
        self._game = self._wanted = 0
        self._following = trio.CancelScope()
        self._is_paused = self._shows_lists = False

    async def on_event(self, events: Sequence[FeedEvent]) -> None:
        await self._snapshot.on_event(events)
        self.on_change()

    async def run(self, game: int) -> None:
        async with open_screen(self._console) as keys, trio.open_nursery() as nursery:
            nursery.start_soon(self._follow_games, game)
            key: str | None = ""
            while key not in (None, "q", "Q", "\x04"):
                self._press(key)
                due = self._playback.advance() if self._frames and not self._is_paused else math.inf
                draw(self._console, self)
                key = await next_key(keys, due, self)
            nursery.cancel_scope.cancel()

    def _press(self, key: str | None) -> None:
        if key in ("s", "tab"):
            self._shows_lists = not self._shows_lists
        elif key in ("+", "=", "-"):
            self._playback.change_pace(faster=key != "-")
        elif key == " ":
            self._is_paused = not self._is_paused
        elif key in ("left", "right", "end") and self._frames:
            self._is_paused = key != "end"
            self._playback.go_to(self._playback.step + {"left": -1, "right": 1, "end": math.inf}[key])
        elif key == "n":
            games = [table.game for table in self._snapshot.tables.listed]
            if games != [self._game]:
                self._wanted = min(games, key=lambda game: (game <= self._game, game), default=0)
                self._is_paused = False
                self._following.cancel()

    async def _follow_games(self, game: int) -> None:
        """Follow one game after another.

        It is an error only if a game that the user named is not in play. A listed one may have just ended.
        """
        while True:
            with trio.CancelScope() as self._following:
                wanted, self._wanted = game or self._wanted, 0
                try:
                    await self._follow(wanted)
                except NotInPlayError:
                    if game:
                        raise
                await trio.sleep(_RETRY_SECONDS)
            game = 0

    async def _follow(self, game: int) -> None:
        frames: list[Frame] = []

        async def on_event(frame_batch: FrameBatch) -> None:
            shown = len(frames)
            frames.extend(frame_batch.frames)
            if shown <= frame_batch.first_step < len(frames):
                self._frames, self._game = frames, frame_batch.game
                self._playback.go_to(frame_batch.first_step)
            if self._playback.step >= shown - 1:
                self.on_change()

        await self._feed.follow(on_event, game, skip_game=self._game)
        while self._frames is frames and (self._is_paused or not self._playback.has_caught_up):
            await trio.sleep(_RETRY_SECONDS)
        if self._frames is frames:
            await trio.sleep(_RESULT_SECONDS)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        height, options = options.height or console.height, options.update(height=None)
        keys = key_line(
            "s:game" if self._shows_lists else "s:standings",
            "n:next game",
            "space:play" if self._is_paused else "space:pause",
            f"+ -:pace {self._playback.pace:g} s",
            "q:quit",
        )
        if self._shows_lists or not self._frames:
            lines = console.render_lines(self._lists(height), options)[: height - 1]
            yield SegmentLines(lines + [[Segment("")]] * (height - 1 - len(lines)), new_lines=True)
            yield keys
            return
        summary = console.render_lines(
            self._summary_rows(max(height - _TABLE_HEIGHT - 1, 1) // 2 + 2), options
        )
        yield SegmentLines(summary, new_lines=True)
        caption = f"game {game_name(self._game)} · step {self._playback.step}/{len(self._frames) - 1}"
        yield CardTable(
            self._playback.frame, self._playback.log(), caption, keys, max(height - len(summary), 1)
        )

    def _heading(self) -> Text:
        board = self._snapshot.leaderboard
        facts = [*([_progress(board)] if board else []), f"{self._snapshot.tables.count:,} in play"]
        parts = (f" {self._title} ", "bold reverse"), f"  {' · '.join(facts)}"
        return Text.assemble(*parts, no_wrap=True, overflow="ellipsis")

    def _summary_rows(self, rows: int) -> RenderableType:
        """Draw the best bots beside the first tables."""
        leaders = Table.grid(padding=(0, 1))
        for column in range(4):
            leaders.add_column(justify="left" if column == 1 else "right", no_wrap=True, max_width=20)
        if board := self._snapshot.leaderboard:
            results = board.results
            rank_of = ranks(results)
            for each in results.standings[:rows]:
                interval = f"±{unsigned(each.elo95)}" if each.elo95 else ""
                name = Text(_safe(each.name), "bold")
                leaders.add_row(
                    Text(f" {rank_of[each.name]}", "dim"), name, rating(each, results), Text(interval, "dim")
                )
        both = Table.grid(expand=True)
        both.add_column(ratio=1)
        both.add_column(ratio=1)
        both.add_row(leaders, self._tables(rows))
        return Group(self._heading(), both)

    def _tables(self, rows: int) -> Table:
        grid = Table.grid(padding=(0, 1))
        grid.add_column(justify="right", no_wrap=True)
        grid.add_column(overflow="ellipsis")
        grid.add_column(no_wrap=True)
        for table in self._snapshot.tables.listed[:rows]:
            grid.add_row(
                Text(f"{'> ' * (table.game == self._game)}{game_name(table.game)}", "dim"),
                Text(_versus(table), no_wrap=True),
                Text(f"R{table.round + 1} {table.totals[0]:,}/{table.totals[1]:,}", "dim"),
            )
        return grid

    def _lists(self, height: int) -> RenderableType:
        board = self._snapshot.leaderboard
        standings = standings_table(board.results) if board else Text("Waiting for the first game…")
        return Group(self._heading(), "", standings, "", self._tables(height))
