"""An executor that plays games with the referee of the calling process."""

from dataclasses import dataclass, field

import trio

from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.executors.base import Block
from handfoot_harness.machine import bot_process_limit
from handfoot_harness.model.games import Listener
from handfoot_harness.referee.arena import Arena
from handfoot_harness.rpc.bridge import Bridge


@dataclass(frozen=True)
class LocalExecutor:
    arena: Arena
    slots: int
    _trials: trio.CapacityLimiter = field(
        default_factory=lambda: trio.CapacityLimiter(max(bot_process_limit() // 3, 1)), init=False
    )

    @property
    def bridge(self) -> Bridge:
        return self.arena.bridge

    def block_size(self, batch: int) -> int:
        return batch

    async def try_start(self, bot: BotCopy) -> int:
        async with self._trials:
            return await self.arena.try_start(bot)

    async def play(self, block: Block, listener: Listener) -> None:
        await block.play_in(self.arena, listener)
