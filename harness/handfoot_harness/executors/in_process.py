"""This executor plays Python bots inside worker processes on this machine, for `--in-process`."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import PurePath
from typing import Final

import trio

from handfoot_bot.internal import read_stored_values
from handfoot_harness.bots.builds import Builder
from handfoot_harness.bots.copies import BotCopy, WorkingCopy
from handfoot_harness.bots.manifest import read_manifest
from handfoot_harness.bots.python_env import REQUIREMENTS, find_requirements
from handfoot_harness.errors import UsageError
from handfoot_harness.executors.base import Block, WantsMoves, always
from handfoot_harness.executors.in_process_worker import InProcessWorker
from handfoot_harness.executors.workers import Workers, open_workers
from handfoot_harness.model.games import Listener
from handfoot_harness.referee.arena import ArenaOptions

_DEALS_IN_A_BLOCK: Final = 8


def why_not_in_process(bot: BotCopy) -> str | None:
    """Return the reason why a bot cannot play with `--in-process`, or None if it can."""
    program = read_manifest(bot.folder, shown_as=bot.name).run[0]
    if not (PurePath(program).name.startswith("python") or program.lower().endswith(".py")):
        return f"it is started by `{program}`, and only Python bots can play inside the harness"
    if find_requirements(bot.folder):
        return f"it has a {REQUIREMENTS}, so it needs a Python environment of its own"
    return None


def check_in_process(bot: BotCopy) -> None:
    """Raise `UsageError` if a bot cannot play with `--in-process`."""
    if reason := why_not_in_process(bot):
        raise UsageError(f"{bot.name} cannot play with --in-process: {reason}. Leave the flag out.")


class InProcessExecutor:
    """Has one worker for each table. A worker is started only when all the others are busy."""

    def __init__(self, options: ArenaOptions, tables: int, workers: Workers, opened: ExitStack) -> None:
        self.slots = tables
        self._options, self._workers, self._opened = options, workers, opened
        self._builder = Builder(workers.supervisor, options.cache, options.notify)
        self._idle: list[InProcessWorker] = []
        self._worker_count = 0
        self._tables = trio.Semaphore(tables)
        self._warned_of: set[str] = set()

    def block_size(self, batch: int) -> int:
        return batch * max(_DEALS_IN_A_BLOCK // batch, 1)

    async def try_start(self, bot: BotCopy) -> int:
        check_in_process(bot)
        bot = await self._in_working_folder(bot)
        async with self._worker() as worker:
            return await worker.try_start(bot)

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves = always) -> None:
        first, second = [await self._in_working_folder(bot) for bot in block.bots]
        async with self._worker() as worker:
            await worker.play(replace(block, bots=(first, second)), listener, wants_moves)

    async def _in_working_folder(self, bot: BotCopy) -> WorkingCopy:
        """Build the bot if it needs that, and return it with the folder in which it may write."""
        folder = (await self._builder.program(bot)).launch.folder.resolve()
        return WorkingCopy(bot.name, bot.hash, folder, values=read_stored_values(bot.folder))

    @asynccontextmanager
    async def _worker(self) -> AsyncIterator[InProcessWorker]:
        async with self._tables:
            worker = self._idle.pop() if self._idle else self._new_worker()
            try:
                yield worker
            finally:
                self._idle.append(worker)

    def _new_worker(self) -> InProcessWorker:
        self._worker_count += 1
        folder = self._workers.supervisor.scratch / f"table-{self._worker_count}"
        return InProcessWorker(
            self._workers, folder, self._options.start_seconds, self._warn_once, self._opened
        )

    def _warn_once(self, name: str, text: str) -> None:
        if name not in self._warned_of:
            self._warned_of.add(name)
            self._options.notify(text)


@asynccontextmanager
async def open_in_process(options: ArenaOptions, tables: int) -> AsyncIterator[InProcessExecutor]:
    """Yield the executor. When the block ends, so have its workers."""
    with ExitStack() as opened:
        async with open_workers() as workers:
            yield InProcessExecutor(options, tables, workers, opened)
