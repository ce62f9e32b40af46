"""Play Python bots inside worker processes on this machine, for `--in-process`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath

from handfoot_bot.internal import read_stored_values
from handfoot_harness.bots.builds.python_env import REQUIREMENTS, find_requirements
from handfoot_harness.bots.sources.copies import BotCopy, WorkingCopy
from handfoot_harness.errors import UsageError
from handfoot_harness.executors.base import Block, WantsMoves
from handfoot_harness.executors.in_process_worker import InProcessWorker
from handfoot_harness.executors.workers import Workers
from handfoot_harness.model.games import Listener
from handfoot_harness.referee.arena import Arena


def why_not_in_process(bot: BotCopy) -> str | None:
    """Return the reason why a bot cannot play with `--in-process`, or None if it can."""
    program = bot.manifest.run[0]
    if not (PurePath(program).name.startswith("python") or program.lower().endswith(".py")):
        return f"it is started by `{program}`, and only Python bots can play inside the harness"
    if find_requirements(bot.folder):
        return f"it has a {REQUIREMENTS}, so it needs a Python environment of its own"
    return None


def check_in_process(bot: BotCopy) -> None:
    """Raise `UsageError` if a bot cannot play with `--in-process`."""
    if reason := why_not_in_process(bot):
        raise UsageError(f"{bot.name} cannot play with --in-process: {reason}. Leave the flag out.")


class InProcessTables:
    """Has one worker for each table. A worker is started only when all the others are busy."""

    def __init__(self, arena: Arena, workers: Workers) -> None:
        self._arena, self._workers = arena, workers
        self._idle: list[InProcessWorker] = []

    async def try_start(self, bot: BotCopy) -> int:
        bot = await self._in_working_folder(bot)
        with self._worker() as worker:
            return await worker.try_start(bot)

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves) -> None:
        first, second = [await self._in_working_folder(bot) for bot in block.bots]
        with self._worker() as worker:
            await worker.play(replace(block, bots=(first, second)), listener, wants_moves)

    async def _in_working_folder(self, bot: BotCopy) -> WorkingCopy:
        """Build the bot if it needs that, and return it with the folder in which it may write."""
        folder = (await self._arena.builder.program(bot)).launch.folder.resolve()
        return WorkingCopy(bot.name, bot.hash, folder, values=read_stored_values(bot.folder))

    @contextmanager
    def _worker(self) -> Iterator[InProcessWorker]:
        start_seconds = self._arena.options.start_seconds
        worker = self._idle.pop() if self._idle else InProcessWorker(self._workers, start_seconds)
        try:
            yield worker
        finally:
            self._idle.append(worker)
