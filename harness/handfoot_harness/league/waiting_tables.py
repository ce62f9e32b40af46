"""Play the games that mostly wait for somebody outside the league, a person in a browser or a remote bot.

They are refereed in the league's own process, and take none of the ladder's tables. The league's bots in them
share a few cores, and a bot's clock starts only once it has one.
"""

from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Final

from handfoot import Reason
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.machine.resources import usable_cores
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import Arena
from handfoot_harness.referee.players import Player
from handfoot_harness.referee.seat import BaseSeat, GameEnd, GameStart, Question, Seat, TimeLimit

_LOOK_AGAIN_SECONDS: Final = 0.1


class CoreQueue:
    """This lets only a few seats think at once, in the order in which they were asked."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._thinking: set[Seat] = set()
        self._waiting: deque[tuple[Seat, Callable[[], None]]] = deque()

    def enter(self, seat: Seat, think: Callable[[], None]) -> None:
        self._waiting.append((seat, think))
        self._admit()

    def leave(self, seat: Seat) -> None:
        self._thinking.discard(seat)
        self._waiting = deque(each for each in self._waiting if each[0] != seat)
        self._admit()

    def _admit(self) -> None:
        while self._waiting and len(self._thinking) < self._cores:
            seat, think = self._waiting.popleft()
            self._thinking.add(seat)
            think()


class QueuedSeat(BaseSeat):
    """This seat passes each request on to a bot's own seat. A question waits for a core, off the clock."""

    def __init__(self, seat: Seat, cores: CoreQueue) -> None:
        super().__init__()
        self._seat, self._cores = seat, cores
        seat.on_change = self._pass_back
        self._pass_back()

    def start_games(self, games: Sequence[GameStart], seat: int, time: TimeControl, limit: TimeLimit) -> None:
        if self._expect_reply(limit):
            self._seat.start_games(games, seat, time, limit)

    def ask(self, questions: Sequence[Question], limit: TimeLimit) -> None:
        if self._expect_reply(limit):
            self._cores.enter(self, partial(self._seat.ask, questions, limit))

    def end_games(self, games: Sequence[GameEnd], limit: TimeLimit) -> None:
        if self._expect_reply(limit):
            self._seat.end_games(games, limit)

    def check_time(self) -> float:
        return self._seat.check_time() if self._seat.is_due else _LOOK_AGAIN_SECONDS

    def fail(self, reason: Reason, detail: str) -> None:
        self._cores.leave(self)
        super().fail(reason, detail)

    def close(self) -> None:
        self._cores.leave(self)
        self._seat.close()

    def _pass_back(self) -> None:
        if fault := self._seat.fault:
            self.fail(fault.reason, fault.detail)
        elif reply := self._seat.reply:
            self._cores.leave(self)
            self._deliver_reply(reply.seconds, reply.answers)


class WaitingTables:
    """This starts the league's bots for such games. Play them with `arena.play_seated`."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self.cores = max(usable_cores() // 4, 1)
        self._cores = CoreQueue(self.cores)

    @asynccontextmanager
    async def players(
        self, bot: BotCopy, count: int, *, may_forfeit: bool = False
    ) -> AsyncIterator[list[Player]]:
        """Yield new processes of a bot, which end with the block.

        One that cannot start raises `BrokenBotError` or, with `may_forfeit`, loses its game.
        """
        start = self.arena.start if may_forfeit else self.arena.start_or_raise
        players: list[Player] = []
        try:
            for _ in range(count):
                players.append(player := await start(bot))
                player.seat = QueuedSeat(player.seat, self._cores)
            yield players
        finally:
            for player in players:
                player.dismiss()
