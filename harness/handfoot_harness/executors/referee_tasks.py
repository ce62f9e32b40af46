"""These functions run in a referee worker. One opens its arena, and the others play there."""

import gc
import os
import threading
from pathlib import Path
from typing import Final

from handfoot_harness.bots.builds.working_folder import is_hidden_from_bots
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import ShortcutError
from handfoot_harness.executors import worker_main
from handfoot_harness.executors.base import Block
from handfoot_harness.model.games import GameEnded, TableEvent
from handfoot_harness.referee.arena import ArenaOptions, open_arena
from handfoot_harness.referee.base_arena import BaseArena
from handfoot_harness.referee.in_process_arena import InProcessArena
from handfoot_harness.referee.in_process_call import CallWriter
from handfoot_harness.store import packing


class _Events:
    """Sends each finished game to the parent. It keeps the moves back until the parent asks for them."""

    def __init__(self) -> None:
        self.is_watched = False
        self._kept: list[TableEvent] = []
        self._sending = threading.Lock()

    def begin_block(self, is_watched: bool) -> None:
        with self._sending:
            self.is_watched = is_watched
            self._kept.clear()  # the last block may have ended with a `ShortcutError`

    def on_event(self, event: TableEvent) -> None:
        if type(event) is not GameEnded:
            self._kept.append(event)
            return
        packing.pack(event.played)  # here, because all workers share one coordinator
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
_events: Final = _Events()


async def open_grpc_arena(options: ArenaOptions) -> None:
    global _arena
    _arena = await worker_main.resources.enter_async_context(open_arena(options))
    gc.freeze()  # games leave little garbage, so it is seldom worth a search, and never among the modules
    gc.set_threshold(20_000)


def open_in_process_arena(start_seconds: float, call_file: Path) -> None:
    global _arena
    for name, value in list(os.environ.items()):
        if is_hidden_from_bots(name, value):
            del os.environ[name]
    _arena = InProcessArena(start_seconds, CallWriter(call_file))
    gc.freeze()  # so that no bot's clock pays for searching the referee's modules for garbage


async def try_start(bot: BotCopy) -> int:
    return await _arena.try_start(bot)


async def play(block: Block, is_watched: bool) -> bool:
    """Play a block. Return whether this worker should be replaced, to free what its bots left in memory."""
    _events.begin_block(is_watched)
    try:
        await block.play_in(_arena, _events.on_event)
    except Exception as error:
        if block.in_process and not isinstance(error, ShortcutError):  # a bot may have broken the referee
            raise ShortcutError(None, f"the referee beside it raised {error!r:.200}") from None
        raise
    return isinstance(_arena, InProcessArena) and _arena.is_leaking


def send_moves() -> None:
    """Send the moves that have been kept back, and go on sending moves until the block ends."""
    _events.send_kept()
