"""This module draws the help about keys and commands."""

from collections.abc import Sequence
from typing import Final, TypeAlias

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment, SegmentLines
from rich.table import Table
from rich.text import Text

_TOPIC_WIDTH: Final = 13

Section: TypeAlias = tuple[str, Sequence[tuple[str, str]]]
"""A heading, and rows of two columns."""


def key_line(*entries: str) -> Text:
    """Return a line of help about keys. Each entry is `key:meaning`."""
    pairs = (entry.split(":") for entry in entries)
    line = Text("   ").join(Text.assemble((key, "bold"), (f" {meaning}", "dim")) for key, meaning in pairs)
    line.no_wrap, line.overflow = True, "ellipsis"
    return line


class HelpPages:
    """This is a full screen of help. It has as many pages as its sections need in the window."""

    def __init__(self, *sections: Section) -> None:
        self._sections = sections
        self._page, self._has_more = 0, False

    def press(self, key: str) -> bool:
        """Turn the page if the key asks for that, and return whether the help stays open."""
        self._page += 1
        return self._has_more and key in (" ", "down", "page down")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = max((options.height or console.height) - 1, 1)
        pages: list[list[list[Segment]]] = [[]]
        for section in self._sections:
            lines = console.render_lines(help_table(section), options.update(height=None))
            if pages[-1] and len(pages[-1]) + len(lines) > room:
                pages.append([])
            for line in lines:
                if len(pages[-1]) == room:
                    pages.append([])
                pages[-1].append(line)
        self._has_more = self._page + 1 < len(pages)
        yield SegmentLines(pages[min(self._page, len(pages) - 1)], new_lines=True)
        yield key_line(*["space:more, with the rules"] * self._has_more, "any key:back")


def help_table(*sections: Section) -> RenderableType:
    """Return sections of help, each with its second column aligned."""
    parts: list[RenderableType] = []
    for heading, rows in sections:
        grid = Table.grid(padding=(0, 2))
        grid.add_column(no_wrap=True, min_width=_TOPIC_WIDTH)
        for topic, meaning in rows:
            grid.add_row(Text(f" {topic}", "bold"), meaning)
        parts += Text(heading, "bold green"), grid
    return Group(*parts)
