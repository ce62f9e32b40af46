"""This seat lets a Python bot play inside the referee's own process, without gRPC."""

import resource
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, Final

from handfoot import Bot, Reason
from handfoot.internal import answer, seat_bot, set_deadline
from handfoot_bot.internal import LoadedBot, load_copy
from handfoot_harness.bots.copies import WorkingCopy
from handfoot_harness.bots.output import HALF_LIMIT, Output
from handfoot_harness.model.games import SeatUsage
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.call_log import FAULT, LOAD, LOADING, OUTPUT, REPLY, CallLog
from handfoot_harness.referee.output_capture import OutputCapture
from handfoot_harness.referee.seat import Answer, BaseSeat, GameEnd, GameStart, Question, TimeLimit
from handfoot_protocol.codec import NOTE_LIMIT

_NUMBER: Final = attrgetter("number")
_Answers = Sequence[tuple[int, Answer]]


class InProcessSeat(BaseSeat):
    """Holds one copy of a bot, with its own modules and globals, and calls it as the kit would.

    Every request is answered before it returns, so nothing here can stop a bot that hangs. Each call is
    written to the `CallLog`, by which the parent process does that.
    """

    def __init__(self, bot: WorkingCopy, log: CallLog, capture: OutputCapture) -> None:
        super().__init__()
        self.max_games = 1024
        self._bot, self._log, self._capture = bot, log, capture
        self._loaded: LoadedBot
        self._number = LOADING
        self._instances: list[Bot] = []
        self._output, self._bytes_logged = Output(), 0
        self._cpu_seconds = 0.0

    def load(self, limit: TimeLimit) -> None:
        """Run the bot's file. If that fails, the seat has a fault."""
        self._log.add(LOAD, LOADING, self._bot.name)
        self._request(limit, self._load)

    def start_games(self, games: Sequence[GameStart], seat: int, time: TimeControl, limit: TimeLimit) -> None:
        self._number = seat
        self._request(limit, self._loaded.context.call, self._start, games)

    def ask(self, questions: Sequence[Question], limit: TimeLimit) -> None:
        self._request(limit, self._loaded.context.call, self._answer, questions, limit.seconds)

    def end_games(self, games: Sequence[GameEnd], limit: TimeLimit) -> None:
        self._request(limit, self._loaded.context.call, self._end, games)

    def take_usage(self) -> SeatUsage:
        """Return what the bot has used and printed since the last call. The memory is the whole worker's."""
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        usage = SeatUsage(self._cpu_seconds, peak, output_text(self._output, self._bot.folder))
        self._cpu_seconds, self._bytes_logged = 0.0, 0
        return usage

    def _request(self, limit: TimeLimit, work: Callable[..., _Answers], *arguments: Any) -> None:
        """Time one call into the bot, log it, and deliver its reply or its fault."""
        if not self._expect_reply(limit):
            return
        log, status = self._log, None
        self._capture.on_output = self._on_output
        cpu_before, began = time.process_time(), time.monotonic()
        log.begin_call(self._number, began + limit.seconds)
        try:
            answers = work(*arguments)
        except BaseException as error:
            status = _report_as_python_would(error)
        log.end_call()
        seconds, cpu_seconds = time.monotonic() - began, time.process_time() - cpu_before
        self._cpu_seconds += cpu_seconds
        self._capture.collect()
        if status is None:
            written = []
            for game, each in answers:
                written.append((game, bytes(map(_NUMBER, each.actions)), each.note, each.not_an_action))
            log.add(REPLY, self._number, seconds, cpu_seconds, written)
            self._deliver_reply(seconds, answers)
        else:
            if not self._fail_if_late(seconds):
                self.fail(Reason.CRASH, f"it exited with status {status}")
            assert self.fault
            log.add(FAULT, self._number, str(self.fault.reason), self.fault.detail)

    def _on_output(self, data: bytes) -> None:
        self._output.add(data)
        if self._bytes_logged < 2 * HALF_LIMIT:
            self._bytes_logged += len(data)
            self._log.add(OUTPUT, self._number, data)

    def _load(self) -> _Answers:
        self._loaded = load_copy(self._bot.folder, self._bot.values, own_random=True)
        self._loaded.context.restores_folder = False
        return ()

    def _start(self, games: Sequence[GameStart]) -> _Answers:
        self._instances = [seat_bot(self._loaded.kind, game.rules, self._number, game.seed) for game in games]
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


def output_text(output: Output, folder: Path) -> str:
    """Take a bot's output, with the files in its tracebacks named as its author knows them."""
    return output.take().replace(f'File "{folder}/', 'File "')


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


def _report_as_python_would(error: BaseException) -> int:
    """Print what a bot's own process would print as it ended on this error, and return its exit status."""
    try:
        if not isinstance(error, SystemExit):
            traceback.print_exception(error)
        elif error.code is None or isinstance(error.code, int):
            return (error.code or 0) % 256
        else:
            print(error.code, file=sys.stderr)
    except Exception:  # the bot has broken sys.stderr, or the error's own text
        pass
    return 1
