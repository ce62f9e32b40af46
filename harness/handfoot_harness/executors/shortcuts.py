"""Make sure that a fault under `--in-process` or in a batch is never a result.

The reference way to play is one game at a time, with a process for each seat. Bots and games that share a
process can disturb each other in endless ways. So after any fault under a shortcut, the rest of the block is
played in the reference way, and those games count.
"""

from collections.abc import Iterable
from dataclasses import replace

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import ShortcutError
from handfoot_harness.executors.automatic_batches import AutomaticBatches
from handfoot_harness.executors.base import (
    DEALS_IN_A_REMOTE_BLOCK,
    Block,
    BlockProgress,
    Executor,
    WantsMoves,
    always,
)
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameEnded, Listener, PlayedGame, TableEvent
from handfoot_harness.printing import printable


class ShortcutExecutor:
    """Decides which shortcuts each block takes in another executor, and plays it again if they fail."""

    def __init__(
        self, executor: Executor, *, in_process: bool, chooses_batches: bool, games_to_play: int | None
    ) -> None:
        self._batches = AutomaticBatches(executor, games_to_play, self._original) if chooses_batches else None
        self._executor, self._in_process = executor, in_process
        self._games_at_once: dict[str, int] = {}
        self._originals: dict[str, str] = {}
        self._without_shortcuts: set[str] = set()

    @property
    def slots(self) -> int:
        return self._executor.slots

    def block_size(self, batch: int) -> int:
        if self._in_process:
            return batch * max(DEALS_IN_A_REMOTE_BLOCK // batch, 1)
        return self._executor.block_size(batch)

    async def try_start(self, bot: BotCopy, *, in_process: bool = False) -> int:
        """Start the bot or raise `BrokenBotError`. Only a process of its own can show that it is broken.

        With `in_process`, loading it is enough if that is how it will play, which saves starting a process.
        """
        fault = None
        if in_process and self._in_process and self._may_take_shortcuts(bot):
            try:
                return await self._executor.try_start(bot, in_process=True)
            except ShortcutError as error:
                fault = error
        self._games_at_once[bot.name] = await self._executor.try_start(bot)
        if self._batches:
            self._batches.limit(bot.name, self._games_at_once[bot.name])
        if fault:
            self._end_shortcuts(bot.name, "inside the harness", fault)
        return self._games_at_once[bot.name]

    def add_variant(self, variant: BotCopy, original: BotCopy) -> None:
        """Let a bot that differs from another only in its values keep or lose its shortcuts with that one."""
        self._originals[variant.name] = original.name

    def in_batches(self, blocks: Iterable[Block]) -> Iterable[Block]:
        """Return the blocks to play. If the run chooses its batches, they are joined where that is safe."""
        return self._batches.join(blocks) if self._batches else blocks

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves = always) -> None:
        block = self._with_shortcuts(block)
        if self._batches and self._batches.is_testing(block):
            await self._batches.test(block, await self._play_and_keep(block, listener, wants_moves))
            return
        progress = BlockProgress(block, listener)
        try:
            await self._executor.play(block, progress.on_event, wants_moves)
            return
        except ShortcutError as error:
            fault = error
        suspects = {fault.bot} if fault.bot else {bot.name for bot in block.bots}
        if self._batches:
            for name in suspects:
                self._batches.limit(name, 1)  # even a real forfeit wastes a whole batch
        await self._executor.play(progress.rest().without_shortcuts(), progress.on_event, wants_moves)
        if not suspects & progress.forfeiters:
            for name in sorted(suspects):
                self._end_shortcuts(name, "inside the harness" if block.in_process else "in a batch", fault)

    async def _play_and_keep(
        self, block: Block, listener: Listener, wants_moves: WantsMoves
    ) -> list[PlayedGame]:
        played: list[PlayedGame] = []

        def on_event(event: TableEvent) -> None:
            if type(event) is GameEnded:
                played.append(event.played)
            listener(event)

        await self._executor.play(block, on_event, wants_moves)
        return played

    def _with_shortcuts(self, block: Block) -> Block:
        """Return the block with the shortcuts that the run asks for, if both its bots can take them."""
        if not all(map(self._may_take_shortcuts, block.bots)):
            return block.without_shortcuts()
        batch = min(block.batch, *(self._games_at_once.get(bot.name, block.batch) for bot in block.bots))
        return replace(block, batch=batch, in_process=self._in_process)

    def _may_take_shortcuts(self, bot: BotCopy) -> bool:
        return self._original(bot.name) not in self._without_shortcuts

    def _original(self, name: str) -> str:
        return self._originals.get(name, name)

    def _end_shortcuts(self, name: str, where: str, fault: ShortcutError) -> None:
        name = self._original(name)
        if self._batches:
            self._batches.refuse(name, fault.detail)
        elif name not in self._without_shortcuts:
            self._without_shortcuts.add(name)
            log.warning(
                f"{name} failed only {where}: {printable(fault.detail)}. That cost it no game. "
                "From now on it plays one game at a time in its own process, which is slower."
            )
