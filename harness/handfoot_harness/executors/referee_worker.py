"""Play blocks of games in a worker process, which is started when needed and replaced if it dies."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, Final

from handfoot_harness.executors import referee_tasks
from handfoot_harness.executors.base import Block, BlockProgress, WantsMoves
from handfoot_harness.executors.workers import MAX_ATTEMPTS, Worker, WorkerLostError, Workers
from handfoot_harness.model.games import Listener, TableEvent

_MAX_BOTS_PER_WORKER: Final = 200
"""A worker keeps the files of every bot that it has played. In a league they would add up without end."""


class RefereeWorker(ABC):
    """Plays one block at a time. A game that is cut short is played again, by a new worker with new bots."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._worker: Worker | None = None
        self._bots_played: set[str] = set()

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves) -> None:
        """Play the block. Raise `WorkerLostError` if one of its games loses its worker again and again."""
        progress = BlockProgress(block, listener)
        losses = Counter[int]()
        while (rest := progress.rest()).games:
            try:
                await self._play_once(rest, progress.on_event, wants_moves)
            except WorkerLostError:
                losses[len(progress.ended)] += 1
                if losses[len(progress.ended)] == MAX_ATTEMPTS:
                    raise

    async def _play_once(self, block: Block, listener: Listener, wants_moves: WantsMoves) -> None:
        def on_update(events: list[TableEvent]) -> None:
            for event in events:
                listener(event)

        def on_tick() -> Callable[[], None] | None:
            self._check_worker()
            return referee_tasks.send_moves if wants_moves() else None

        worker = await self._running_worker()
        is_leaking = await worker.call(partial(referee_tasks.play, block, wants_moves()), on_update, on_tick)
        self._bots_played.update(bot.hash for bot in block.bots)
        if is_leaking or len(self._bots_played) > _MAX_BOTS_PER_WORKER:
            worker.close()

    @abstractmethod
    def _opening_task(self) -> Callable[[], Any]:
        """Return the function that opens a new worker's arena."""

    def _check_worker(self) -> None:  # noqa: B027
        """Look at the worker. This is called regularly while it plays."""

    async def _running_worker(self) -> Worker:
        if not (self._worker and self._worker.is_usable):
            self._bots_played.clear()
            opening_task = self._opening_task()
            worker = await self._workers.start()
            try:
                await worker.call(opening_task)
            except BaseException:
                worker.kill()
                raise
            self._worker = worker
        return self._worker
