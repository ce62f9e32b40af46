"""Sharing the tables between quick bots and slow ones.

A bot that uses its whole clock takes a hundred times as long over a game as one that does not. If only deals
were counted, it would be behind for ever, and everybody's new versions would advance at its pace.
"""

from collections import defaultdict, deque
from typing import Final

from handfoot_harness.league.play.matchmaking import Pair

_SLOW_GAME_SECONDS: Final = 5
_MOST_OWED: Final = 300
"""Seconds. Slow bots that have had the tables to themselves for a night do not then wait for a day."""


class TableTime:
    """While quick pairings have deals to play, the slow ones get half of the time at the tables."""

    def __init__(self) -> None:
        # A game is as slow as its slower bot, so a bot's own pace shows in the quickest of its last visits.
        self._paces: defaultdict[int, deque[float]] = defaultdict(lambda: deque(maxlen=3))
        self._seated: list[Pair] = []
        self._slow: set[int] = set()
        self._owed_to_quick = self._since = 0.0

    def is_seated(self, version: int) -> bool:
        return any(version in pair for pair in self._seated)

    @property
    def tables(self) -> int:
        return len(self._seated)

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
        """The slow versions, if they have had more than their share."""
        self._settle(now)
        return self._slow if self._owed_to_quick > 0 else set()

    def _settle(self, now: float) -> None:
        surplus = sum(-1 if self._slow.isdisjoint(pair) else 1 for pair in self._seated)
        owed = self._owed_to_quick + surplus * (now - self._since)
        self._owed_to_quick, self._since = min(max(owed, 0), _MOST_OWED), now
