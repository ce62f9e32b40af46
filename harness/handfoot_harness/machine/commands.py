"""Write commands as the user must type them on this system."""

from collections.abc import Iterable

from handfoot_harness.machine.system import quote

__all__ = ["command_line", "quote"]


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))
