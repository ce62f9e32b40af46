"""This module takes over a terminal: it uses the alternate screen, and reads each key press."""

import re
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Final, Protocol

import trio
from rich.console import Console, RenderableType
from rich.control import Control
from rich.screen import Screen

from handfoot_harness.machine import system

REDRAW: Final = "redraw"
"""This arrives like a key when the window has changed its size, or the process has been continued."""

# Drawing costs more than a turn does, so changes that come close together are drawn once.
_GATHER_SECONDS: Final = 0.05
_KEY: Final = re.compile(r"\x1b\[[0-9;]*[@-~]|\x1bO.|.", re.DOTALL)
_SEQUENCES: Final = {
    "up": "[A OA",
    "down": "[B OB",
    "right": "[C OC",
    "left": "[D OD",
    "home": "[H OH [1~ [7~",
    "end": "[F OF [4~ [8~",
    "page up": "[5~",
    "page down": "[6~",
}
_NAMES: Final = {f"\x1b{code}": name for name, codes in _SEQUENCES.items() for code in codes.split()} | {
    "\x1b": "escape",
    "\n": "enter",
    "\r": "enter",
    "\t": "tab",
    "\x7f": "backspace",
    "\b": "backspace",
}


def split_keys(typed: str) -> list[str]:
    """Split typed text into keys. Each is a character, or a name such as "left" or "enter"."""
    return [_NAMES.get(key, key) for key in _KEY.findall(typed)]


def has_keys_and_screen(console: Console) -> bool:
    are_terminals = bool(sys.stdin) and system.is_terminal(sys.stdin) and system.is_terminal(console.file)
    return are_terminals and not (console.is_dumb_terminal or console.legacy_windows)


def draw(console: Console, view: RenderableType) -> None:
    with console:
        console.control(Control.home())
        console.print(Screen(view), end="")


@asynccontextmanager
async def open_screen(console: Console) -> AsyncIterator[trio.MemoryReceiveChannel[str]]:
    """Enter full-screen mode, and provide a channel of keys. The terminal is always restored on exit."""
    send, keys = trio.open_memory_channel[str](4096)
    terminal = _Terminal(console)

    async def ask_for_redraw() -> None:
        with suppress(trio.ClosedResourceError):
            await send.send(REDRAW)

    with terminal.full_screen():
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_read_keys, terminal.keyboard, send)
            nursery.start_soon(system.watch_window, ask_for_redraw, terminal.ordinary_screen)
            await trio.lowlevel.checkpoint()  # so that the window is watched before anything is drawn
            yield keys
            nursery.cancel_scope.cancel()


class ChangeSource(Protocol):
    on_change: Callable[[], None]


async def next_key(
    keys: trio.MemoryReceiveChannel[str], until: float, source: ChangeSource | None
) -> str | None:
    """Wait for a key.

    Return `REDRAW` at the time `until` or soon after `source` changes, and None once the terminal is gone.
    """
    with trio.move_on_at(until) as scope:

        def redraw_soon() -> None:
            scope.deadline = min(scope.deadline, trio.current_time() + _GATHER_SECONDS)

        if source:
            source.on_change = redraw_soon
        return await anext(keys, None)
    return REDRAW


class _Terminal:
    """This switches the terminal between its ordinary mode and full-screen mode."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self.keyboard = system.Keyboard()

    @contextmanager
    def full_screen(self) -> Iterator[None]:
        self._enter_full_screen()
        try:
            yield
        finally:
            self._restore()

    @contextmanager
    def ordinary_screen(self) -> Iterator[None]:
        """Leave full-screen mode for the block."""
        self._restore()
        yield
        self._enter_full_screen()

    def _enter_full_screen(self) -> None:
        self.keyboard.take_over()
        self._console.set_alt_screen(True)
        self._console.show_cursor(False)

    def _restore(self) -> None:
        with suppress(OSError):  # the window may have been closed
            self._console.set_alt_screen(False)
            self._console.show_cursor(True)
            self.keyboard.give_back()


async def _read_keys(keyboard: system.Keyboard, keys: trio.MemorySendChannel[str]) -> None:
    with keys, suppress(OSError):
        while (typed := await keyboard.read()) is not None:
            for key in split_keys(typed):
                await keys.send(key)
