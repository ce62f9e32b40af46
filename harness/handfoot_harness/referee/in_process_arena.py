"""This arena plays Python bots inside a worker process."""

import gc
from typing import Final
from weakref import WeakSet

from handfoot import Bot
from handfoot_harness.bots.sources.copies import BotCopy, WorkingCopy
from handfoot_harness.errors import BrokenBotError, ShortcutError
from handfoot_harness.model.games import SeatUsage
from handfoot_harness.referee.base_arena import BaseArena
from handfoot_harness.referee.in_process_call import CallWriter
from handfoot_harness.referee.in_process_seat import InProcessSeat
from handfoot_harness.referee.output_capture import OutputCapture
from handfoot_harness.referee.players import Player
from handfoot_harness.referee.seat import TimeLimit

_IDLE_LIMIT: Final = 24
_MAX_COPIES_IN_MEMORY: Final = _IDLE_LIMIT + 12


class _Player(Player):
    """This player has no process, so its seat counts what it uses."""

    seat: InProcessSeat

    def take_usage(self) -> SeatUsage:
        return self.seat.take_usage()


class InProcessArena(BaseArena):
    """Loads a copy of a bot wherever `Arena` would start a process. It blocks trio while it plays."""

    def __init__(self, start_seconds: float, calls: CallWriter) -> None:
        super().__init__(start_seconds, _IDLE_LIMIT)
        self._calls, self._capture = calls, OutputCapture()
        self._load_limit = TimeLimit(start_seconds, f"it did not load within {start_seconds:g} s")
        self._copies: WeakSet[type[Bot]] = WeakSet()

    @property
    def is_leaking(self) -> bool:
        """Return whether dismissed copies are piling up, as they do if each registers with `atexit`."""
        return len(self._copies) > _MAX_COPIES_IN_MEMORY

    async def start(self, bot: BotCopy) -> Player:
        assert isinstance(bot, WorkingCopy)
        if len(self._copies) > _IDLE_LIMIT:
            # A dismissed copy is a reference cycle. Python collects by the number of objects, not their size.
            gc.collect()
        seat = InProcessSeat(bot, self._calls, self._capture)
        seat.load(self._load_limit)
        if not seat.fault:
            self._copies.add(seat.loaded.kind)
        return _Player(bot.name, bot.hash, seat)

    async def start_or_raise(self, bot: BotCopy) -> Player:
        player = await self.start(bot)
        if fault := player.seat.fault:
            raise BrokenBotError(fault.detail)
        return player

    def _fault_after_game(self, name: str, what: str, output: str) -> None:
        raise ShortcutError(name, "it had a fault as a game ended")
