"""Build the frames of replays in a worker. In a thread, they would keep other pages from the interpreter."""

import math
from collections.abc import Callable
from typing import Final

import trio

from handfoot_harness.executors.workers import LazyWorker, Workers

_SHARE: Final = 0.25
"""The share of one core that it may use in the long run. It has the pages' priority, above that of bots."""
_BURST_SECONDS: Final = 5


class ReplayWorker:
    """This takes calls in turn, and makes them wait while it has used more than its share."""

    def __init__(self, workers: Workers) -> None:
        self._worker, self._turn = LazyWorker(workers), trio.Lock()
        self._repaid_at = -math.inf

    async def run(self, work: Callable[[], bytes]) -> bytes:
        async with self._turn:
            await trio.sleep_until(self._repaid_at - _BURST_SECONDS / _SHARE)
            began = trio.current_time()
            result, seconds = await self._worker.call(work)
            self._repaid_at = max(self._repaid_at, began) + seconds / _SHARE
            return result
