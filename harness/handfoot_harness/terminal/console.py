"""This module opens consoles that ignore markup, so that a bot's `[red]x` is printed as it is."""

from functools import cache

from rich.console import Console

from handfoot_harness.printing import printable


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


@cache
def open_console(*, stderr: bool = False) -> Console:
    """Return the console of stdout or stderr. It is shared, so a message appears above a progress bar."""
    return _Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def remark(console: Console, text: str) -> None:
    """Print a message without wrapping it, so that a path or a command in it can be copied."""
    console.print(printable(text), soft_wrap=True)
