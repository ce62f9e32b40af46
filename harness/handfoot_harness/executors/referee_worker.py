"""Play blocks of games in a worker process, which is started when needed and replaced if it dies."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Final

from handfoot_harness.executors import referee_tasks
from handfoot_harness.executors.base import Block, WantsMoves
from handfoot_harness.executors.workers import MAX_ATTEMPTS, Worker, WorkerLostError, Workers
from handfoot_harness.model.games import GameEnded, Listener, TableEvent

_MAX_BOTS_PER_WORKER: Final = 200
"""A worker keeps the files of every bot that it has played. In a league they would add up without end."""


class BlockProgress:
    """Passes a block's events to its listener, and keeps track of the games that are left."""

    def __init__(self, block: Block, listener: Listener) -> None:
        self._block, self._listener = block, listener
        self._ended: set[int | None] = set()
        self.events_of_table = 0
        """How many events have been passed on since the last game ended, or the worker started."""
        self.workers_lost = 0
        """How many workers have died since the last game ended."""

    def on_event(self, event: TableEvent) -> None:
        self.events_of_table += 1
        if type(event) is GameEnded:
            self._ended.add(event.played.record.game)
            self.events_of_table = self.workers_lost = 0
        self._listener(event)

    def rest(self) -> Block:
        """Return the block without the games that have ended."""
        if not self._ended:
            return self._block
        return replace(self._block, games=tuple(g for g in self._block.games if g[0] not in self._ended))


class RefereeWorker(ABC):
    """Plays one block at a time. A game that is cut short is played again, by a new worker with new bots."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._worker: Worker | None = None
        self._bots_played: set[str] = set()

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves) -> None:
        """Play the block. Raise `WorkerLostError` if one of its games loses its worker again and again."""
        progress = BlockProgress(block, listener)

        def on_tick() -> Callable[[], None] | None:
            self._check_worker()
            return referee_tasks.send_moves if wants_moves() else None

        while (rest := progress.rest()).games:
            try:
                worker = await self._running_worker()
                task = partial(referee_tasks.play, rest, wants_moves())
                await worker.call(task, partial(self._on_update, progress), on_tick)
            except WorkerLostError as error:
                await self._recover(error, progress, wants_moves())
                progress.events_of_table = 0
        self._bots_played.update(bot.hash for bot in block.bots)
        if self._worker and len(self._bots_played) > _MAX_BOTS_PER_WORKER:
            self._worker.close()

    @abstractmethod
    def _opening_task(self) -> Callable[[], Any]:
        """Return the function that opens a new worker's arena."""

    def _check_worker(self) -> None:  # noqa: B027
        """Look at the worker. This is called regularly while it plays."""

    def _on_update(self, progress: BlockProgress, update: Any) -> None:
        for event in update:
            progress.on_event(event)

    async def _recover(self, error: WorkerLostError, progress: BlockProgress, with_moves: bool) -> None:
        """Handle the worker's death. The games that have not ended by then go to a new worker."""
        progress.workers_lost += 1
        if progress.workers_lost == MAX_ATTEMPTS:
            raise error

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
