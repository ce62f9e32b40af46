"""This executor plays gRPC bots on every core of this machine, with a pool of referee processes.

One referee can use only one core. Play begins with the referee of this process alone, and the pool is started
only once that referee turns out to limit a run that is long enough. So short runs and slow bots pay nothing.
"""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Final

from handfoot_harness.executors import referee_tasks
from handfoot_harness.executors.base import Block, WantsMoves, always
from handfoot_harness.executors.local import LocalExecutor
from handfoot_harness.executors.referee_worker import RefereeWorker
from handfoot_harness.executors.workers import Workers, close_workers
from handfoot_harness.model.games import GameEnded, Listener, TableEvent
from handfoot_harness.referee.arena import Arena, ArenaOptions

_SAMPLE_CPU_SECONDS: Final = 1.0
_BUSY_CORES: Final = 0.5
"""A referee that needs this much of a core keeps its tables waiting."""
_WORTHWHILE_CPU_SECONDS: Final = 8.0
"""With less than this left for the referee to do, starting workers and bots costs more than it saves."""
_IDLE_LIMIT_PER_WORKER: Final = 24


class RefereeLoad:
    """Decides from CPU times, which other programs do not distort, whether more referees would help."""

    def __init__(
        self, tables: int, games_to_play: int | None, cpu_time: Callable[[], float] = time.process_time
    ) -> None:
        self.needs_more_referees = False
        self._tables, self._games_to_play, self._cpu_time = tables, games_to_play, cpu_time
        self._games = 0
        self._sample_began: float | None = None
        self._sample_games, self._sample_bot_seconds = 0, 0.0

    def add_game(self, bot_cpu_seconds: float) -> None:
        self._games += 1
        if self._sample_began is None:  # starting up does not count
            self._sample_began = self._cpu_time()
            return
        self._sample_games += 1
        self._sample_bot_seconds += bot_cpu_seconds
        own_seconds = self._cpu_time() - self._sample_began
        if own_seconds < _SAMPLE_CPU_SECONDS:
            return
        cores_needed = self._tables * own_seconds / (own_seconds + self._sample_bot_seconds)
        # A run with no fixed end is expected to go on for as long again.
        games_left = self._games if self._games_to_play is None else self._games_to_play - self._games
        seconds_left = games_left * own_seconds / self._sample_games
        self.needs_more_referees |= cores_needed >= _BUSY_CORES and seconds_left >= _WORTHWHILE_CPU_SECONDS
        self._sample_began += own_seconds
        self._sample_games, self._sample_bot_seconds = 0, 0.0


class _GrpcWorker(RefereeWorker):
    """A referee process with one table, and with bot processes of its own."""

    def __init__(self, workers: Workers, options: ArenaOptions) -> None:
        super().__init__(workers)
        self._options = replace(options, idle_limit=_IDLE_LIMIT_PER_WORKER, starts_at_once=1)

    def _opening_task(self) -> Callable[[], Any]:
        return partial(referee_tasks.open_grpc_arena, self._options)


class ProcessPoolExecutor(LocalExecutor):
    """Gives a block to an idle worker once the pool is in use. Other blocks are played in this process."""

    def __init__(
        self, arena: Arena, tables: int, workers: Workers, worker_count: int, games_to_play: int | None
    ) -> None:
        super().__init__(arena, tables, workers)
        self.load = RefereeLoad(tables, games_to_play)
        self._idle = [_GrpcWorker(workers, arena.options) for _ in range(worker_count)]

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves = always) -> None:
        def count_and_pass_on(event: TableEvent) -> None:
            if type(event) is GameEnded:
                self.load.add_game(sum(usage.cpu_seconds for usage in event.played.usage))
            listener(event)

        if block.in_process:
            await super().play(block, listener, wants_moves)
        elif not self.load.needs_more_referees:
            await super().play(block, count_and_pass_on)
        elif self._idle:
            worker = self._idle.pop()
            try:
                await worker.play(block, listener, wants_moves)
            finally:
                self._idle.append(worker)
        else:
            await super().play(block, listener)


@asynccontextmanager
async def open_process_pool(
    arena: Arena, tables: int, worker_count: int, games_to_play: int | None
) -> AsyncIterator[ProcessPoolExecutor]:
    """Yield the executor, which starts up to `worker_count` workers through the arena's supervisor."""
    async with close_workers(Workers(arena.supervisor)) as workers:
        yield ProcessPoolExecutor(arena, tables, workers, worker_count, games_to_play)
