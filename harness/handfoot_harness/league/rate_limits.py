"""Limit how often each client may make requests, and how often it may fail to sign in."""

import ipaddress
import math
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Final

from handfoot_harness.league.errors import ErrorCode, RefusedError

_MAX_CLIENTS: Final = 50_000
_IPV6_NETWORK_BITS: Final = 64


class RateLimitedError(RefusedError):
    def __init__(self, what: str, seconds: int) -> None:
        message = f"There have been too many {what} from your address. Try again in {seconds} s."
        super().__init__(ErrorCode.RATE_LIMITED, message)
        self.seconds = seconds


class RateLimiter:
    """This is a token bucket for each client. It holds one minute's allowance, and refills steadily."""

    def __init__(self, what: str, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._what, self._per_minute, self._clock = what, per_minute, clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()
        """The tokens that each client had left, and when. The most recent client is last."""

    def count(self, address: str, cost: float = 1) -> None:
        """Count a request from an IP address, or raise `RateLimitedError`. A limit of 0 means none."""
        if not self._per_minute:
            return
        client, now, per_second = _client(address), self._clock(), self._per_minute / 60
        tokens, then = self._buckets.pop(client, (self._per_minute, now))
        tokens = min(tokens + (now - then) * per_second, self._per_minute)
        self._buckets[client] = (tokens if tokens < cost else tokens - cost), now
        if len(self._buckets) > _MAX_CLIENTS:
            self._buckets.popitem(last=False)
        if tokens < cost:
            raise RateLimitedError(self._what, math.ceil((cost - tokens) / per_second))


def _client(address: str) -> str:
    """Return who an address belongs to. One IPv6 customer has a whole network of addresses."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), _IPV6_NETWORK_BITS), strict=False))
