"""This executor plays games with the referee of the calling process."""

import trio

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.executors.base import Block, WantsMoves, always
from handfoot_harness.executors.in_process import InProcessTables
from handfoot_harness.executors.workers import Workers
from handfoot_harness.machine.resources import bot_process_limit
from handfoot_harness.model.games import Listener
from handfoot_harness.referee.arena import Arena


class LocalExecutor:
    """Plays every table in one arena, except that in-process bots play in workers."""

    def __init__(self, arena: Arena, slots: int, workers: Workers) -> None:
        self._in_process = InProcessTables(arena, workers)
        self.arena, self.slots = arena, slots
        self._trial_starts = trio.CapacityLimiter(max(bot_process_limit() // 3, 1))

    def block_size(self, batch: int) -> int:
        return batch

    async def try_start(self, bot: BotCopy, *, in_process: bool = False) -> int:
        if in_process:
            return await self._in_process.try_start(bot)
        async with self._trial_starts:
            return await self.arena.try_start(bot)

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves = always) -> None:
        if block.in_process:
            await self._in_process.play(block, listener, wants_moves)
        else:
            await block.play_in(self.arena, listener)  # with all the moves, which cost nothing here
