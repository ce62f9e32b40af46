"""This seat is for a bot that connects over gRPC."""

from collections.abc import Callable, Sequence
from typing import Final, Protocol

import trio
from google.protobuf.message import DecodeError

from handfoot import Reason
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.seat import BaseSeat, Fault, GameEnd, GameStart, Question, TimeLimit
from handfoot_harness.rpc.call import Violation
from handfoot_harness.rpc.clock import RefereeClock
from handfoot_protocol import encoder
from handfoot_protocol.codec import read_answer
from handfoot_protocol.v1 import bot_pb2 as pb

MESSAGE_LIMIT: Final = 2**20
STREAM_ENDED: Final = Fault(Reason.CRASH, "its stream to the referee ended")

# A message that waits this long to be sent is stuck behind one that the bot has not read.
_STUCK_SECONDS: Final = 1.0
_TOO_LARGE: Final = f"it sent a message of more than {MESSAGE_LIMIT // 2**20} MiB"


class BotStream(Protocol):
    """This is a bot's stream as its seat uses it. `LocalCall` is one, and explains each member."""

    sent_at: float | None
    ended: bool
    violation: Violation | None
    on_change: Callable[[], None]
    read_now: Callable[[], None]

    def poll(self) -> tuple[bytes, float] | None: ...

    def post(self, message: bytes) -> None: ...

    def finish(self) -> None: ...


class GrpcSeat(BaseSeat):
    """Talks to one bot. Each message from the referee gets one reply, and anything else is a fault.

    The seat is made before the bot connects, and `accept` joins the two.
    """

    def __init__(self, clock: RefereeClock, *, timed: bool = True) -> None:
        super().__init__(timed=timed)
        self.hello: pb.Hello | None = None
        """The bot's first message. `on_change` is called when it has come."""
        self.on_request: Callable[[], None] = lambda: None
        self.on_reply: Callable[[], None] = lambda: None
        """Between these two calls the bot has work to do. A sandbox may suspend it at other times."""
        self._clock = clock
        self._call: BotStream | None = None
        self._request_id = self._seat = 0
        # Each stream numbers its own games, so that their ids tell a bot nothing about the schedule.
        self._game_ids = range(1, 1)
        self._expected_kind = ""
        self._posted_at = 0.0
        self._closed = False

    def accept(self, call: BotStream, hello: pb.Hello) -> None:
        """Take the stream of a bot that has shown this seat's token."""
        self._call, self.hello, self.max_games = call, hello, max(hello.max_games, 1)
        call.on_change = self._take_messages
        self._take_messages()
        self.on_change()

    def release_stream(self) -> BotStream:
        """Stop reading the bot's stream, and return it, so that it can be relayed to another referee."""
        assert self._call
        self._call.on_change = lambda: None
        return self._call

    def start_games(self, games: Sequence[GameStart], seat: int, time: TimeControl, limit: TimeLimit) -> None:
        self._seat = seat
        self._game_ids = range(self._game_ids.stop, self._game_ids.stop + len(games))
        control = None
        if self.timed:
            control = pb.TimeControl(
                bank_seconds=time.bank, increment_seconds=time.increment, move_seconds=time.move or 0
            )
        numbered = [(game_id, *game) for game_id, game in zip(self._game_ids, games, strict=True)]
        self._send(encoder.starts(numbered, seat, control), "ack", limit)

    def ask(self, questions: Sequence[Question], limit: TimeLimit) -> None:
        ids, timed = self._game_ids, self.timed
        written = [
            encoder.question(ids[q.game], q.view, q.events, (q.clock, limit.seconds) if timed else None)
            for q in questions
        ]
        self._send(encoder.questions(written), "answers", limit)

    def end_games(self, games: Sequence[GameEnd], limit: TimeLimit) -> None:
        numbered = [(game_id, *game) for game_id, game in zip(self._game_ids, games, strict=True)]
        self._send(encoder.ends(numbered, self._seat), "ack", limit)

    def close(self) -> None:
        self._closed = True
        if self._call:
            self._call.finish()

    def _send(self, body: bytes, expected_kind: str, limit: TimeLimit) -> None:
        if not (self._call and self._expect_reply(limit)):
            return
        self._request_id += 1
        self._expected_kind, self._posted_at = expected_kind, self._clock.now()
        self.on_request()
        try:
            self._call.post(encoder.with_request_id(self._request_id, body))
        except trio.WouldBlock:
            self.fail(Reason.PROTOCOL, "it replies without reading its stream")

    def _seconds_waited(self) -> float:
        assert self._call
        sent_at = self._call.sent_at
        if sent_at is None:
            return max(self._clock.now() - self._posted_at - _STUCK_SECONDS, 0.0)
        return self._clock.now() - sent_at

    def _poll(self) -> None:
        assert self._call
        self._call.read_now()

    def _take_messages(self) -> None:
        assert self._call
        while not self.fault and (message := self._call.poll()):
            self._receive(*message)
        if violation := self._call.violation:
            is_too_large = violation is Violation.TOO_LARGE
            self.fail(Reason.PROTOCOL, _TOO_LARGE if is_too_large else f"it sent {violation.value}")
        elif self._call.ended and not self._closed:
            self.fail(STREAM_ENDED.reason, STREAM_ENDED.detail)

    def _receive(self, data: bytes, arrived_at: float) -> None:
        assert self._call
        sent_at = self._call.sent_at
        if self.is_due and sent_at is not None and self._fail_if_late(arrived_at - sent_at):
            return None
        try:
            reply = pb.PlayRequest.FromString(data)
        except DecodeError:
            return self.fail(Reason.PROTOCOL, "it sent bytes that are not a PlayRequest")
        kind = reply.WhichOneof("kind")
        if not self.is_due or sent_at is None:
            return self.fail(Reason.PROTOCOL, "it sent a message unasked: out of turn, or a second reply")
        if reply.request_id != self._request_id:
            return self.fail(Reason.PROTOCOL, "it replied twice, or with the wrong request_id")
        if kind != self._expected_kind:
            came = f"`{kind}`" if kind else "an empty message"
            return self.fail(Reason.PROTOCOL, f"it replied with {came} where `{self._expected_kind}` was due")
        self.on_reply()
        # One answer too many is enough for the table to refuse the reply, so the rest are not decoded.
        first_id, written = self._game_ids.start, reply.answers.answers[: len(self._game_ids) + 1]
        answers = [(answer.game_id - first_id, read_answer(answer)) for answer in written]
        return self._deliver_reply(max(arrived_at - sent_at, 0.0), answers)
