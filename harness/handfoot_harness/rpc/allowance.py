"""Limit the share of the server's time that one connection can take.

Every price is several times the real cost of the work. A client that has spent its allowance is not read
until it has waited off its debt, so the delay counts on its own clock and on nobody else's.
"""

from typing import Final

_FULL_SECONDS: Final = 0.5
_EARNED_PER_FRAME: Final = 0.008
_PER_READ: Final = 3e-4
_PER_OVERHEAD_BYTE: Final = 2e-5
_PER_CALL_OR_MESSAGE: Final = 0.001
_PER_MESSAGE_BYTE: Final = 4e-8


class Allowance:
    """Counts the seconds of work that a client may still cause. A client that only replies never runs out."""

    def __init__(self) -> None:
        self._left = _FULL_SECONDS

    @property
    def debt(self) -> float:
        return max(-self._left, 0.0)

    @property
    def spent(self) -> float:
        return _FULL_SECONDS - self._left

    def earn(self) -> None:
        """Allow for the reply to one frame of data that the client is sent."""
        self._left = min(self._left + _EARNED_PER_FRAME, _FULL_SECONDS)

    def repay(self, seconds: float) -> None:
        self._left += seconds

    def charge_read(self, overhead: int) -> None:
        """Charge for one read, with this many bytes that belong to no message, such as pings and headers."""
        self._left -= _PER_READ + overhead * _PER_OVERHEAD_BYTE

    def charge_call(self) -> None:
        self._left -= _PER_CALL_OR_MESSAGE

    def charge_message(self, unpacked_size: int) -> None:
        self._left -= _PER_CALL_OR_MESSAGE + unpacked_size * _PER_MESSAGE_BYTE
