"""Supervise a worker that has bots inside it: kill it when a bot hangs, and replace it after any fault."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Final

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import BrokenBotError, ShortcutError
from handfoot_harness.executors import referee_tasks
from handfoot_harness.executors.base import Block, WantsMoves
from handfoot_harness.executors.referee_worker import RefereeWorker
from handfoot_harness.executors.workers import WorkerLostError, Workers
from handfoot_harness.model.games import Listener
from handfoot_harness.referee.in_process_call import NO_CALL, read_call

_NUMBERS: Final = itertools.count()


class InProcessWorker(RefereeWorker):
    """Plays blocks with `--in-process`. Whatever goes wrong in its process raises `ShortcutError`."""

    def __init__(self, workers: Workers, start_seconds: float) -> None:
        super().__init__(workers)
        self._start_seconds = start_seconds
        self._call_file: Path

    async def try_start(self, bot: BotCopy) -> int:
        """Load the bot, and return how many games it can play at once."""
        with self._replaced_after_a_fault():
            worker = await self._running_worker()
            task = partial(referee_tasks.try_start, bot)
            try:
                games_at_once: int = await worker.call(task, on_tick=self._check_worker)
            except BrokenBotError as error:
                raise ShortcutError(bot.name, str(error)) from None
        return games_at_once

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves) -> None:
        with self._replaced_after_a_fault():
            await self._play_once(block, listener, wants_moves)

    def _opening_task(self) -> Callable[[], Any]:
        # A new file, because the last worker may still be writing to its own as it is killed.
        self._call_file = self._workers.supervisor.scratch / f"calls-{next(_NUMBERS)}"
        self._call_file.write_bytes(NO_CALL)
        return partial(referee_tasks.open_in_process_arena, self._start_seconds, self._call_file)

    def _check_worker(self) -> None:
        if (call := read_call(self._call_file)) and time.monotonic() > call.deadline:
            raise ShortcutError(call.bot, "it ran out of time")

    @contextmanager
    def _replaced_after_a_fault(self) -> Iterator[None]:
        """End the worker after a fault, because the bot may have damaged what the next bots would share."""
        try:
            yield
        except WorkerLostError as error:
            call = read_call(self._call_file)
            raise ShortcutError(call and call.bot, f"its worker {error.ending}") from None
        except ShortcutError:
            if self._worker:
                self._worker.kill()
            raise
