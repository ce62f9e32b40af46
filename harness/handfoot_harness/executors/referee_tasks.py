"""These functions run in a referee worker. One opens its arena, and the others play there."""

import gc
import os
import threading
from pathlib import Path
from typing import Final, NamedTuple

from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.bots.working_folder import is_hidden_from_bots
from handfoot_harness.executors import worker_main
from handfoot_harness.executors.base import Block
from handfoot_harness.model.games import GameEnded, TableEvent
from handfoot_harness.referee.arena import ArenaOptions, open_arena
from handfoot_harness.referee.base_arena import BaseArena
from handfoot_harness.referee.call_log import CallLog
from handfoot_harness.referee.in_process_arena import InProcessArena
from handfoot_harness.referee.output_capture import OutputCapture
from handfoot_harness.store import packing


class BotWarning(NamedTuple):
    """An update that holds a warning about a bot. Every other update is a list of table events."""

    name: str
    text: str


class _Events:
    """Sends each finished game to the parent. It keeps the moves back until the parent asks for them."""

    def __init__(self) -> None:
        self.is_watched = False
        self._kept: list[TableEvent] = []
        self._sending = threading.Lock()

    def on_event(self, event: TableEvent) -> None:
        if type(event) is not GameEnded:
            self._kept.append(event)
            return
        packing.pack(event.played)  # here, because all workers share one coordinator
        if _log:
            _log.clear()
        with self._sending:
            worker_main.send_update([*self._kept, event] if self.is_watched else [event])
            self._kept.clear()

    def send_kept(self) -> None:
        """Send the moves so far. This runs on a second thread, while the first may be adding more."""
        with self._sending:
            self.is_watched = True
            if events := self._kept[:]:
                del self._kept[: len(events)]
                worker_main.send_update(events)


_arena: BaseArena
_log: CallLog | None = None
_events: Final = _Events()


async def open_grpc_arena(options: ArenaOptions) -> None:
    global _arena
    _arena = await worker_main.resources.enter_async_context(open_arena(options))


def open_in_process_arena(start_seconds: float, log: Path, output_pipe: Path) -> None:
    global _arena, _log
    for name, value in list(os.environ.items()):
        if is_hidden_from_bots(name, value):
            del os.environ[name]
    _log = CallLog(log)
    _arena = InProcessArena(start_seconds, _warn, _log, OutputCapture(output_pipe))
    gc.freeze()  # so that no bot's clock pays for searching the referee's modules for garbage


def _warn(name: str, text: str) -> None:
    worker_main.send_update(BotWarning(name, text))


async def try_start(bot: BotCopy) -> int:
    if _log:
        _log.clear()
    return await _arena.try_start(bot)


async def play(block: Block, is_watched: bool) -> None:
    if _log:
        _log.clear()
    _events.is_watched = is_watched
    await block.play_in(_arena, _events.on_event)


def send_moves() -> None:
    """Send the moves that have been kept back, and go on sending moves until the block ends."""
    _events.send_kept()
