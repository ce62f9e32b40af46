"""This module draws the help about keys and commands."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text


def key_line(*entries: str) -> Text:
    """Return a line of help about keys. Each entry is `key:meaning`."""
    pairs = (entry.split(":") for entry in entries)
    line = Text("   ").join(Text.assemble((key, "bold"), (f" {meaning}", "dim")) for key, meaning in pairs)
    line.no_wrap, line.overflow = True, "ellipsis"
    return line


def help_page(*sections: tuple[str, Sequence[tuple[str, str]]]) -> RenderableType:
    """Return a page of help. Each section has a heading and rows of two columns."""
    return Group(help_table(*sections), key_line("any key:back"))


def help_table(*sections: tuple[str, Sequence[tuple[str, str]]]) -> RenderableType:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    for heading, rows in sections:
        grid.add_row(Text(heading, "bold green"), "")
        for word, meaning in rows:
            grid.add_row(Text(f" {word}", "bold"), meaning)
    return grid
