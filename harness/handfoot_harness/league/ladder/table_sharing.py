"""Share the tables' time between quick bots and slow bots.

A bot that uses its whole clock takes a hundred times as long for a game as a quick one. If only deals were
counted, it would always be behind, and all new versions would advance at its speed.
"""

from collections import defaultdict, deque
from typing import Final

from handfoot_harness.league.ladder.matchmaking import Pair

_SLOW_GAME_SECONDS: Final = 5
_MAX_OWED: Final = 300
"""A limit in seconds, so that slow bots that played alone for a night do not then wait for a day."""


class TableTime:
    """This class limits slow pairings to half of the tables' time while quick ones have deals to play."""

    def __init__(self) -> None:
        # A game is as slow as its slower bot, so a bot's own pace shows in the quickest of its last sessions.
        self._paces: defaultdict[int, deque[float]] = defaultdict(lambda: deque(maxlen=3))
        self._seated: list[Pair] = []
        self._slow: set[int] = set()
        self._owed_to_quick = self._since = 0.0

    def is_seated(self, version: int) -> bool:
        return any(version in pair for pair in self._seated)

    def seat(self, pair: Pair, now: float) -> None:
        self._settle(now)
        self._seated.append(pair)

    def leave(self, pair: Pair, now: float, seconds_per_game: float | None) -> None:
        self._settle(now)
        self._seated.remove(pair)
        if seconds_per_game is not None:
            for version in pair:
                self._paces[version].append(seconds_per_game)
            self._slow = {
                version for version, paces in self._paces.items() if min(paces) > _SLOW_GAME_SECONDS
            }

    def held_back(self, now: float) -> set[int]:
        """Return the slow versions if they have had more than their share, and otherwise none."""
        self._settle(now)
        return self._slow if self._owed_to_quick > 0 else set()

    def _settle(self, now: float) -> None:
        """Update how much time the quick pairings are owed."""
        surplus = sum(-1 if self._slow.isdisjoint(pair) else 1 for pair in self._seated)
        owed = self._owed_to_quick + surplus * (now - self._since)
        self._owed_to_quick, self._since = min(max(owed, 0), _MAX_OWED), now
