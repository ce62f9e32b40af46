"""These arenas play Python bots inside a worker process, and finish a table whose worker a bot has ended."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import Final

from handfoot import ACTIONS, Reason
from handfoot_harness.bots.copies import BotCopy, WorkingCopy
from handfoot_harness.bots.output import Output, last_lines
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.model.games import SeatUsage
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.base_arena import BaseArena
from handfoot_harness.referee.call_log import FAULT, LOAD, LOADING, OUTPUT, REPLY, CallLog
from handfoot_harness.referee.in_process_seat import InProcessSeat, output_text
from handfoot_harness.referee.output_capture import OutputCapture
from handfoot_harness.referee.players import Player
from handfoot_harness.referee.seat import (
    Answer,
    BaseSeat,
    Fault,
    GameEnd,
    GameStart,
    Question,
    Reply,
    TimeLimit,
)

_IDLE_LIMIT: Final = 48


class _Player(Player):
    """This player has no process, so its seat counts what it uses."""

    seat: "InProcessSeat | _RecordedSeat"

    def take_usage(self) -> SeatUsage:
        return self.seat.take_usage()


class _BaseInProcessArena(BaseArena):
    """This is the base class of the two arenas whose players have no process of their own."""

    def __init__(self, start_seconds: float, warn: Callable[[str, str], None]) -> None:
        super().__init__(start_seconds, _IDLE_LIMIT, warn)
        self._load_limit = TimeLimit(start_seconds, f"it did not load within {start_seconds:g} s")

    async def start_or_raise(self, bot: BotCopy) -> Player:
        player = await self.start(bot)
        if fault := player.seat.fault:
            log = "".join(f"\n  | {line}" for line in last_lines(player.take_usage().output, 30).splitlines())
            ending = f"the end of its log:{log}" if log else "its log is empty"
            raise BrokenBotError(f"{bot.name} cannot start with --in-process: {fault.detail}.\n  {ending}")
        return player


class InProcessArena(_BaseInProcessArena):
    """Loads a copy of a bot wherever `Arena` would start a process. It blocks trio while it plays."""

    def __init__(
        self, start_seconds: float, warn: Callable[[str, str], None], log: CallLog, capture: OutputCapture
    ) -> None:
        super().__init__(start_seconds, warn)
        self._log, self._capture = log, capture

    async def start(self, bot: BotCopy) -> Player:
        assert isinstance(bot, WorkingCopy)
        seat = InProcessSeat(bot, self._log, self._capture)
        seat.load(self._load_limit)
        return _Player(bot.name, bot.hash, seat)


class _SeatHistory:
    """Holds what one seat replied, used and printed at a table."""

    def __init__(self) -> None:
        self.outcomes: deque[Reply | Fault] = deque()
        self.cpu_seconds = 0.0
        self.output = Output()


class RecoveryArena(_BaseInProcessArena):
    """Plays a table again from its `CallLog`, up to the call in which a bot hung or ended the worker.

    No bot runs here. The usual referee sees the same replies and then the fault, and so makes the record.
    """

    def __init__(
        self,
        start_seconds: float,
        warn: Callable[[str, str], None],
        log: CallLog,
        crash: Fault | None,
        last_output: bytes,
    ) -> None:
        """The last call ends in `crash`, or without that in a timeout."""
        super().__init__(start_seconds, warn)
        self._histories: defaultdict[int, _SeatHistory] = defaultdict(_SeatHistory)
        loaded_last = ""
        for kind, seat, *values in log.entries():
            history = self._histories[seat]
            if kind == LOAD:
                loaded_last, self._histories[LOADING] = values[0], _SeatHistory()
            elif kind == REPLY:
                seconds, cpu_seconds, written = values
                answers = [
                    (game, Answer([ACTIONS[number] for number in actions], note, refusal))
                    for game, actions, note, refusal in written
                ]
                history.outcomes.append(Reply(seconds, answers))
                history.cpu_seconds += cpu_seconds
            elif kind == FAULT:
                history.outcomes.append(Fault(Reason(values[0]), values[1]))
            elif kind == OUTPUT:
                history.output.add(values[0])
        call = log.call_in_progress()
        assert call
        self._fails_to_load = loaded_last if call.seat == LOADING else None
        self._histories[call.seat].outcomes.append(crash or Reply(math.inf, ()))
        self._histories[call.seat].output.add(last_output)

    async def start(self, bot: BotCopy) -> Player:
        seat = _RecordedSeat(bot, self._histories)
        if bot.name == self._fails_to_load:
            seat.load(self._load_limit)
        return _Player(bot.name, bot.hash, seat)


class _RecordedSeat(BaseSeat):
    """Repeats the history of the seat that it is given."""

    def __init__(self, bot: BotCopy, histories: defaultdict[int, _SeatHistory]) -> None:
        super().__init__()
        self.max_games = 1024
        self._folder, self._histories = bot.folder, histories
        self._history = _SeatHistory()

    def load(self, limit: TimeLimit) -> None:
        self._history = self._histories[LOADING]
        self._expect_reply(limit)
        self._repeat(self._history.outcomes[-1])

    def start_games(self, games: Sequence[GameStart], seat: int, time: TimeControl, limit: TimeLimit) -> None:
        self._history = self._histories[seat]
        self._request(limit)

    def ask(self, questions: Sequence[Question], limit: TimeLimit) -> None:
        self._request(limit)

    def end_games(self, games: Sequence[GameEnd], limit: TimeLimit) -> None:
        self._request(limit)

    def take_usage(self) -> SeatUsage:
        return SeatUsage(self._history.cpu_seconds, 0, output_text(self._history.output, self._folder))

    def _request(self, limit: TimeLimit) -> None:
        if self._expect_reply(limit):
            # After the fault, the other seats are only asked to acknowledge the start or the end.
            outcomes = self._history.outcomes
            self._repeat(outcomes.popleft() if outcomes else Reply(0.0, ()))

    def _repeat(self, outcome: Reply | Fault) -> None:
        if isinstance(outcome, Fault):
            self.fail(outcome.reason, outcome.detail)
        else:
            self._deliver_reply(outcome.seconds, outcome.answers)
