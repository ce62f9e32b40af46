"""Measure bots' answers with a clock that does not count the referee's own delays."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Final

import trio

from handfoot_harness.machine import system

PAUSE_SECONDS: Final = 2.0
"""A longer delay means that the whole machine stood still, which is no bot's fault."""
_WORK_STRETCH: Final = 20
"""On a crowded machine, the referee's own work may take this many times its CPU time."""
_TICK_SECONDS: Final = 0.01
_SLACK_SECONDS: Final = 0.005
_NEGLIGIBLE_SECONDS: Final = 0.001


class RefereeClock(trio.abc.Instrument):
    """Counts real time, except the time during which the referee was held up. `open_clock` makes one.

    Trio alternates between polling its sockets and running tasks, and tells this clock of each poll. A poll
    ends at least every `_TICK_SECONDS`. When one is late, the clock stops until it comes.
    """

    def __init__(
        self,
        real_time: Callable[[], float] = system.real_time,
        cpu_time: Callable[[], float] = time.process_time,
    ) -> None:
        self._real_time, self._cpu_time = real_time, cpu_time
        self._cpu_at_poll = cpu_time()
        self._pauses = 0
        self._lost = 0.0
        self._stops_at = self._poll_began = self._poll_ended = self._arrival = real_time()

    def now(self) -> float:
        return min(self._real_time(), self._stops_at) - self._lost

    def arrival_time(self) -> float:
        """Return when the data that the last poll found is taken to have arrived.

        If the poll had to wait, that is when it ended. If the data was there already, it may have arrived at
        any time while tasks were running, so that time is left out, apart from its first millisecond.
        """
        return self._arrival

    @property
    def pauses(self) -> int:
        """Count how often the referee has stood still for seconds, as when the machine was suspended.

        A delay in which the referee was working is no pause, because a bot may have caused that work.
        """
        return self._pauses + self._is_pause(self._real_time() - self._stops_at)

    def _is_pause(self, late: float) -> bool:
        return late - _WORK_STRETCH * (self._cpu_time() - self._cpu_at_poll) > PAUSE_SECONDS

    def before_io_wait(self, timeout: float) -> None:
        self._poll_began = self._real_time()

    def after_io_wait(self, timeout: float) -> None:
        real = self._real_time()
        if (late := real - self._stops_at) > 0:
            self._pauses += self._is_pause(late)
            self._lost += late
        self._cpu_at_poll = self._cpu_time()
        self._stops_at = real + _TICK_SECONDS + _SLACK_SECONDS
        now = real - self._lost
        has_waited = real - self._poll_began > _NEGLIGIBLE_SECONDS
        self._arrival = now if has_waited else min(now, self._poll_ended + _NEGLIGIBLE_SECONDS)
        self._poll_ended = now


@asynccontextmanager
async def open_clock() -> AsyncIterator[RefereeClock]:
    """Yield a clock that runs until the block ends."""

    async def tick() -> None:
        while True:
            await trio.sleep(_TICK_SECONDS)

    clock = RefereeClock()
    trio.lowlevel.add_instrument(clock)
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(tick)
            yield clock
            nursery.cancel_scope.cancel()
    finally:
        trio.lowlevel.remove_instrument(clock)
