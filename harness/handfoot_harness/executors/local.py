"""This executor plays games with the referee of the calling process."""

import trio

from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.executors.base import Block, WantsMoves, always
from handfoot_harness.machine import bot_process_limit
from handfoot_harness.model.games import Listener
from handfoot_harness.referee.arena import Arena


class LocalExecutor:
    """Plays every table in one arena. The listener always gets the moves, which cost nothing here."""

    def __init__(self, arena: Arena, slots: int) -> None:
        self.arena, self.slots = arena, slots
        self._trial_starts = trio.CapacityLimiter(max(bot_process_limit() // 3, 1))

    def block_size(self, batch: int) -> int:
        return batch

    async def try_start(self, bot: BotCopy) -> int:
        async with self._trial_starts:
            return await self.arena.try_start(bot)

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves = always) -> None:
        await block.play_in(self.arena, listener)
