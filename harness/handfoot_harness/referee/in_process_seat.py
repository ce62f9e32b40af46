"""This seat lets a Python bot play inside the referee's own process, without gRPC."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from handfoot import Bot, Reason
from handfoot.internal import answer, seat_bot, set_deadline
from handfoot_bot.internal import LoadedBot, load_copy
from handfoot_harness.bots.processes.output import Output
from handfoot_harness.bots.sources.copies import WorkingCopy
from handfoot_harness.machine import system
from handfoot_harness.model.games import SeatUsage
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.in_process_call import CallWriter
from handfoot_harness.referee.in_process_libraries import LibraryState
from handfoot_harness.referee.output_capture import OutputCapture
from handfoot_harness.referee.seat import Answer, BaseSeat, GameEnd, GameStart, Question, TimeLimit
from handfoot_protocol.codec import NOTE_LIMIT

_Answers = Sequence[tuple[int, Answer]]


class InProcessSeat(BaseSeat):
    """Holds one copy of a bot, with its own modules and globals, and calls it as the kit would.

    Every request is answered before it returns, so nothing here can stop a bot that hangs. Each call is
    shown through the `CallWriter`, by which the parent process does that.
    """

    def __init__(self, bot: WorkingCopy, calls: CallWriter, capture: OutputCapture) -> None:
        super().__init__()
        self.max_games = sys.maxsize
        self._bot, self._calls, self._capture = bot, calls, capture
        self.loaded: LoadedBot
        self._number = 0
        self._instances: list[Bot] = []
        self._output, self._libraries = Output(), LibraryState()
        self._cpu_seconds = 0.0

    def load(self, limit: TimeLimit) -> None:
        """Run the bot's file. If that fails, the seat has a fault."""
        self._request(limit, self._load)

    def start_games(self, games: Sequence[GameStart], seat: int, time: TimeControl, limit: TimeLimit) -> None:
        self._number = seat
        self._request(limit, self.loaded.context.call, self._start, games)

    def ask(self, questions: Sequence[Question], limit: TimeLimit) -> None:
        self._request(limit, self.loaded.context.call, self._answer, questions, limit.seconds)

    def end_games(self, games: Sequence[GameEnd], limit: TimeLimit) -> None:
        self._request(limit, self.loaded.context.call, self._end, games)

    def take_usage(self) -> SeatUsage:
        """Return what the bot has used and printed since the last call. The memory is the whole worker's."""
        peak = system.peak_memory(os.getpid())
        # The files in a traceback are named as the author knows them.
        output = self._output.take().replace(f'File "{self._bot.folder}{os.sep}', 'File "')
        cpu_seconds, self._cpu_seconds = self._cpu_seconds, 0.0
        return SeatUsage(cpu_seconds, peak, output)

    def _request(self, limit: TimeLimit, work: Callable[..., _Answers], *arguments: Any) -> None:
        """Time one call into the bot, and deliver its reply or its fault."""
        if not self._expect_reply(limit):
            return
        self._capture.on_output = self._output.add
        self._libraries.use()
        cpu_before, began = time.process_time(), time.perf_counter()
        self._calls.begin(time.monotonic() + limit.seconds, self._bot.name)
        try:
            answers = work(*arguments)
        except BaseException as error:
            self.fail(Reason.CRASH, f"it raised {error!r:.200}")
            return
        finally:
            self._calls.end()
        seconds = time.perf_counter() - began
        self._cpu_seconds += time.process_time() - cpu_before
        self._capture.collect()
        self._deliver_reply(seconds, answers)

    def _load(self) -> _Answers:
        self.loaded = load_copy(self._bot.folder, self._bot.values, own_random=True)
        self.loaded.context.restores_folder = False
        return ()

    def _start(self, games: Sequence[GameStart]) -> _Answers:
        self._instances = [seat_bot(self.loaded.kind, game.rules, self._number, game.seed) for game in games]
        return ()

    def _answer(self, questions: Sequence[Question], limit_seconds: float) -> _Answers:
        now = time.monotonic()
        bots, views = [], []
        for question in questions:
            bot = self._instances[question.game]
            set_deadline(bot, now + min(question.clock, limit_seconds))
            _send_events(bot, question)
            bots.append(bot)
            views.append(question.view)
        return [
            (question.game, _trimmed(reply) if reply.note or reply.not_an_action else reply)
            for question, reply in zip(questions, answer(bots, views), strict=True)
        ]

    def _end(self, games: Sequence[GameEnd]) -> _Answers:
        for bot, end in zip(self._instances, games, strict=True):
            _send_events(bot, end)
            bot.on_game_end(end.result)
        self._instances = []
        return ()


def _send_events(bot: Bot, message: Question | GameEnd) -> None:
    on_event = bot.on_event
    if getattr(on_event, "__func__", None) is not Bot.on_event:
        for event in message.events:
            on_event(event)


def _trimmed(reply: Answer) -> Answer:
    """Return the answer with its text as it would arrive over gRPC."""
    text = (reply.not_an_action or reply.note)[:NOTE_LIMIT].encode(errors="replace").decode()
    if reply.not_an_action:
        return Answer(reply.actions, not_an_action=" ".join(text.split()))
    return Answer(reply.actions, text)
