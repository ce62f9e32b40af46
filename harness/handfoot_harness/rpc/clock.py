"""Measure bots' answers with a clock that stops while the referee is unable to receive them."""

import time
from collections.abc import Callable
from functools import partial
from typing import Final

BEAT_SECONDS: Final = 0.01
_SLACK_SECONDS: Final = 0.005
_PAUSE_SECONDS: Final = 2.0

# Unlike the monotonic clock, this one shows that the machine was suspended.
_REAL_TIME: Final[Callable[[], float]] = (
    partial(time.clock_gettime, time.CLOCK_BOOTTIME) if hasattr(time, "CLOCK_BOOTTIME") else time.monotonic
)


class RefereeClock:
    """Counts real time, except the time during which the gRPC thread was held up.

    That thread calls `beat` every `BEAT_SECONDS`. When a beat is late, the clock stops until it comes.
    """

    def __init__(self, real_time: Callable[[], float] = _REAL_TIME) -> None:
        self._real_time = real_time
        self._pauses = 0
        # One tuple, so that other threads never see half an update.
        self._lost_and_stops_at = (0.0, real_time())

    def now(self) -> float:
        lost, stops_at = self._lost_and_stops_at
        return min(self._real_time(), stops_at) - lost

    def beat(self) -> None:
        lost, stops_at = self._lost_and_stops_at
        now = self._real_time()
        self._pauses += now - stops_at > _PAUSE_SECONDS
        self._lost_and_stops_at = (lost + max(now - stops_at, 0.0), now + BEAT_SECONDS + _SLACK_SECONDS)

    @property
    def pauses(self) -> int:
        """Count how often the clock has stopped for seconds, as when the machine was suspended."""
        return self._pauses + (self._real_time() - self._lost_and_stops_at[1] > _PAUSE_SECONDS)
