"""This module limits the share of time that a public site spends on costly requests."""

import math
import time
from collections.abc import Callable
from typing import Final, TypeVar

import trio
from starlette.exceptions import HTTPException

_T = TypeVar("_T")

SHARE: Final = 0.1
"""The share of one core that may be spent on the work, in the long run."""
BURST_SECONDS: Final = 10
"""The work that may be done without a break, after a quiet time."""
MAX_WAITING: Final = 4


class WorkBudget:
    """This runs one function at a time in a thread, and refuses more work than the limits above allow."""

    def __init__(self) -> None:
        self._one_at_a_time = trio.Lock()
        self._repaid_at = -math.inf
        """The time at which the whole budget is available again."""

    async def run(self, work: Callable[[], _T]) -> _T:
        """Return the function's result, or raise an error with status 429."""
        self._refuse_if(self._one_at_a_time.statistics().tasks_waiting >= MAX_WAITING)
        async with self._one_at_a_time:
            began = trio.current_time()
            self._refuse_if(self._repaid_at - began > BURST_SECONDS / SHARE)
            return await trio.to_thread.run_sync(self._run_and_charge, work, began)

    def _run_and_charge(self, work: Callable[[], _T], began: float) -> _T:
        """Charge the CPU time of the work. On a busy machine it may wait for many times as long."""
        before = time.thread_time()
        try:
            return work()
        finally:
            self._repaid_at = max(self._repaid_at, began) + (time.thread_time() - before) / SHARE

    @staticmethod
    def _refuse_if(is_exhausted: bool) -> None:
        if is_exhausted:
            raise HTTPException(429, "The server is busy. Try again soon.", {"retry-after": "10"})
