"""Tell the user when a run would be much faster with `--in-process`."""

import statistics
from collections.abc import Sequence
from typing import Final

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.executors.in_process import why_not_in_process
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameEnded, TableEvent

_LONG_RUN_GAMES: Final = 300
_SAMPLE_GAMES: Final = 30
_QUICK_ANSWER_CPU_SECONDS: Final = 0.001
"""Bots that use less than this for an answer spend much of a game's time on gRPC."""


class InProcessHint:
    """Looks at the first games of a long run, and suggests the flag once if all the bots are quick Python."""

    def __init__(self, bots: Sequence[BotCopy], games_left: int | None) -> None:
        self._bots = bots
        self._is_sampling = games_left is None or games_left >= _LONG_RUN_GAMES
        self._seconds_per_answer: list[float] = []

    def on_event(self, event: TableEvent) -> None:
        if not (self._is_sampling and isinstance(event, GameEnded) and event.played.answers):
            return
        played = event.played
        self._seconds_per_answer.append(sum(seat.cpu_seconds for seat in played.usage) / len(played.answers))
        if len(self._seconds_per_answer) == _SAMPLE_GAMES:
            self._is_sampling = False
            # The median ignores the games that include a process's start.
            are_quick = statistics.median(self._seconds_per_answer) < _QUICK_ANSWER_CPU_SECONDS
            if are_quick and not any(map(why_not_in_process, self._bots)):
                log.info(
                    "Tip: these Python bots answer quickly, so much of the time goes to gRPC. "
                    "If you trust them, --in-process plays the same games faster."
                )
