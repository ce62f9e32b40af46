"""This module draws the card table above the latest lines of the log, in a terminal of 80×24 or more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.panel import Panel
from rich.rule import Rule
from rich.segment import Segment, SegmentLines
from rich.table import Table
from rich.text import Text

from handfoot import Card, Team
from handfoot_harness.frames import Frame, Line, SeatFrame
from handfoot_harness.terminal import cards
from handfoot_harness.terminal.log import TEAM_COLOURS, styled

_NAME_WIDTH: Final = 14
_MELD_LINES: Final = 2
_MIN_LOG_LINES: Final = 2


@dataclass(frozen=True)
class CardTable:
    """This is a full screen: the table, as much of the log as fits, and a footer."""

    frame: Frame
    log: Sequence[Line] = ()
    """The log so far. The oldest lines are left out if it does not fit."""
    caption: str = ""
    """For the top right corner."""
    footer: RenderableType | None = None
    height: int | None = None
    """By default the terminal's."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        height = self.height or options.height or console.height
        options = options.update(height=None)
        table = console.render_lines(_table(self.frame, self.caption, options.max_width), options)
        footer = console.render_lines(self.footer, options) if self.footer else []
        room = max(height - len(table) - len(footer), _MIN_LOG_LINES)
        rows = [row for line in list(self.log)[-room:] for row in _wrap(console, line, options.max_width)]
        log = console.render_lines(Group(*rows[-room:]), options)
        blank = [[Segment("")]] * (room - len(log))
        # In a small window the top is cut off, because the footer may hold a prompt.
        yield SegmentLines([*table, *log, *blank, *footer][-height:], new_lines=True)


def print_table(console: Console, frame: Frame, lines: Sequence[Line], caption: str = "") -> None:
    """Print the table and some lines as ordinary output, using only the height that they need."""
    rows = [row for line in lines for row in _wrap(console, line, console.width)]
    console.print(Group(_table(frame, caption, console.width), *rows))


def _wrap(console: Console, line: Line, width: int) -> list[Text]:
    """Wrap a line with a hanging indent, so that no part of a note can look like a line of the log."""
    text = styled(line)
    if text.cell_len <= width:
        return [text]
    first, *rest = text.wrap(console, max(width - 2, 1))
    return [first, *(Text.assemble("  ", row) for row in rest)]


def _table(frame: Frame, caption: str, width: int) -> RenderableType:
    return Group(
        _left_and_right(_heading(frame, width - len(caption)), Text(caption, "dim"), width),
        _team_panels(frame, width),
        _stock_and_pile(frame, width),
        Rule(style="dim"),
        _seats(frame, width),
        Rule(style="dim"),
    )


def _left_and_right(left: Text, right: Text, width: int) -> Text:
    """Return one line with `left` at its start and `right` at its end."""
    left.truncate(max(width - right.cell_len - 1, 1), overflow="ellipsis")
    gap = " " * max(width - left.cell_len - right.cell_len, 1)
    return Text.assemble(left, gap, right, no_wrap=True, overflow="ellipsis")


def _heading(frame: Frame, width: int) -> Text:
    """Return the round's number, with the scores of as many of the latest rounds as fit."""
    heading = Text.assemble((f" Round {frame.round + 1} of {frame.rules.rounds}", "bold"))
    rounds = Text()
    for number, scores in reversed(list(enumerate(frame.scores, start=1))):
        first, second = ((f"{score:,}", colour) for score, colour in zip(scores, TEAM_COLOURS, strict=True))
        more = Text.assemble((f"  R{number} ", "dim"), first, ("/", "dim"), second, rounds)
        if len(heading) + len(more) >= width:
            break
        rounds = more
    return heading + rounds


def _team_panels(frame: Frame, width: int) -> RenderableType:
    half = width // 2
    inside = max(half - 4, 8)
    sides = [(_canastas(frame, number, inside), _melds(frame.teams[number], inside)) for number in (0, 1)]
    closed = max(len(canastas) for canastas, _ in sides)
    height = closed + max(_MELD_LINES, *(len(melds) for _, melds in sides)) + 2
    panels = []
    for number, (canastas, melds) in enumerate(sides):
        team, colour = frame.teams[number], TEAM_COLOURS[number]
        name, total = Text(frame.team_names[number]), f"  {frame.totals[number]:,}"
        name.truncate(max(inside - len(total) - 3, 1), overflow="ellipsis")
        state = (
            f"{team.score:,} on the table" if team.opened else f"{team.points} of {team.threshold} to open"
        )
        panels.append(
            Panel(
                Group(*canastas, *[Text()] * (closed - len(canastas)), *melds),
                box.ROUNDED,
                title=Text.assemble(name, total, style=f"bold {colour}"),
                title_align="left",
                subtitle=Text(state, "default"),
                subtitle_align="right",
                border_style=colour,
                width=half,
                height=height,
            )
        )
    grid = Table.grid()
    grid.add_row(*panels)
    return grid


def _canastas(frame: Frame, side: int, width: int) -> list[Text]:
    """Draw each canasta as one card, as players stack them: red for clean, black for dirty.

    Red threes that lie on their own have a line below.
    """
    team, (on_canastas, laid) = frame.teams[side], frame.red_threes(side)
    threes = [Text("red threes", "dim"), cards.row("R" * laid)] if laid else []
    clean = [
        Text(f"[{meld.rank}{'+R' if number < on_canastas else ''}]", "bold color(231) on color(160)")
        for number, meld in enumerate(meld for meld in team.canastas if meld.is_clean)
    ]
    dirty = [Text(f"[{meld.rank}]", "bold color(231) on color(239)") for meld in team.canastas if meld.wilds]
    return [
        *_flow([Text("clean", "dim"), *clean], width),
        *_flow([Text("dirty", "dim"), *dirty], width),
        *_flow(threes, width),
    ]


def _melds(team: Team, width: int) -> list[Text]:
    melds = sorted(team.melds.values(), key=lambda meld: meld.rank.number)
    return list(_flow([cards.row(str(meld)) for meld in melds], width))


def _flow(items: Sequence[Text], width: int) -> Iterator[Text]:
    """Arrange items in lines of at most this width."""
    line: list[Text] = []
    for item in items:
        if line and sum(len(each) + 1 for each in line) + len(item) > width:
            yield Text(" ").join(line)
            line = []
        line.append(item)
    if line:
        yield Text(" ").join(line)


def _stock_and_pile(frame: Frame, width: int) -> Text:
    line = Text.assemble(" Stock ", (f"{frame.stock_size:<4}", "bold"), no_wrap=True, overflow="ellipsis")
    due = Text.assemble(" Due after the opening ", cards.row(frame.due)) if frame.due else Text()
    if frame.due and not frame.pile:
        return line + due
    line += Text.assemble(" Pile ", (f"{len(frame.pile):<3}", "bold"))
    if frame.pile:
        *under, top = frame.pile
        room = max(width - len(line) - len(due) - 6, 2)
        if len(under) > room:
            under = under[1 - room :]
            line.append("…", "dim")
        line += Text.assemble(cards.row(under), " " if under else "", (f"[{top}]", f"bold {cards.face(top)}"))
    return line + " " + due


def _seats(frame: Frame, width: int) -> RenderableType:
    names = min(max(Text(seat.name).cell_len for seat in frame.seats), _NAME_WIDTH)
    clocks = 8 if any(seat.clock is not None for seat in frame.seats) else 1  # rich has no empty column
    widths = (4, names + 1, clocks, 8)
    room = max(width - sum(widths), 8)
    grid = Table.grid()
    for each in widths:
        grid.add_column(width=each, no_wrap=True, overflow="ellipsis")
    grid.add_column(width=room)
    for number, seat in enumerate(frame.seats):
        acts = number == frame.to_act
        style = f"{'bold ' * acts}{TEAM_COLOURS[number % 2]}"
        name = Text(seat.name, style)
        name.truncate(names, overflow="ellipsis")
        grid.add_row(
            Text(f"{'>' if acts else ' '} {number}", style),
            name,
            Text(_clock(seat.clock).rjust(clocks - 1), "dim"),
            Text.assemble(
                f"{seat.hand_size:>3}", (f"+{seat.back_hand_size}" * bool(seat.back_hand_size), "dim")
            ),
            _hand(seat, frame.drawn if number == frame.actor else (), room),
        )
    return grid


def _hand(seat: SeatFrame, new: Sequence[Card], width: int) -> Text:
    if seat.hand is None:
        return Text("▮" * min(seat.hand_size, width), "blue")
    hand = cards.grouped_hand(seat.hand, width, new)
    back = Text(f"back {seat.back_hand}", "dim")
    return (
        _left_and_right(hand, back, width) if seat.back_hand and len(hand) + len(back) + 2 <= width else hand
    )


def _clock(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 1000:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 36_000 else f"{seconds / 3600:.0f} h"
