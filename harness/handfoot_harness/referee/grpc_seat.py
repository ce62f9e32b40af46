"""One bot's stream, in lock step: each message from the referee gets one reply, and nothing else may come."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

import trio
from google.protobuf.message import DecodeError

from handfoot import Reason
from handfoot_harness.referee.messages import with_request_id
from handfoot_harness.rpc.bridge import GRPC_MESSAGE_LIMIT, Call
from handfoot_harness.rpc.clock import RefereeClock
from handfoot_protocol.v1 import bot_pb2 as pb

MESSAGE_LIMIT: Final = 2**20
STREAM_ENDED: Final = "its stream to the referee ended"

# An answer may be stamped on the gRPC thread and not be in the queue yet.
_GRACE_SECONDS: Final = 0.01
# A message that waits this long to be sent is stuck behind one that the bot has not read.
_STUCK_SECONDS: Final = 1.0
_TOO_LARGE: Final = f"it sent a message of more than {MESSAGE_LIMIT // 2**20} MiB"


@dataclass(frozen=True, slots=True)
class Fault:
    """Something that ends a process's play. Its detail goes into records, so it holds no measured time."""

    reason: Reason
    detail: str

    def in_view_of(self, output: str) -> "Fault":
        """When gRPC drops a message as too large, it tells only the sender, whose output may show it."""
        was_dropped = self.reason is Reason.CRASH and f" vs. {GRPC_MESSAGE_LIMIT})" in output
        return Fault(Reason.PROTOCOL, _TOO_LARGE) if was_dropped else self


class Connection:
    """Made before the bot connects. Once it has a `fault`, it is of no more use."""

    def __init__(self, stopwatch: RefereeClock, *, timed: bool = True) -> None:
        self.timed = timed
        """False for a person, or a bot in a debugger: no clock and no limit."""
        self.hello: pb.Hello | None = None
        self.fault: Fault | None = None
        self.reply: pb.PlayRequest | None = None
        self.seconds = 0.0
        """How long `reply` took."""
        self.on_change: Callable[[], None] = lambda: None
        """Called when `hello`, `reply` or `fault` has been set."""
        self.on_request: Callable[[], None] = lambda: None
        self.on_reply: Callable[[], None] = lambda: None
        """Between these two calls the bot has work to do. A sandbox may suspend it at other times."""
        self._stopwatch = stopwatch
        self._call: Call | None = None
        self._request_id = self._games = 0
        self._expected: str | None = None
        self._limit = self._posted_at = 0.0
        self._too_late = ""
        self._closed = False

    def accept(self, call: Call, hello: pb.Hello) -> None:
        self._call, self.hello = call, hello
        call.on_change = self._read
        self._read()
        self.on_change()

    @property
    def is_due(self) -> bool:
        """Whether a reply is awaited."""
        return self._expected is not None

    def reserve_game_ids(self, count: int) -> int:
        """The first of `count` new ids. They tell a bot nothing about the schedule."""
        self._games += count
        return self._games - count + 1

    def request(self, body: bytes, expected: str, limit: float, too_late: str) -> None:
        """Send a message that calls for a reply of the kind `expected` within `limit` seconds."""
        self.reply = None
        if self.fault or not self._call:
            return
        self._request_id += 1
        self._expected, self._too_late = expected, too_late
        self._limit = limit if self.timed else float("inf")
        self._posted_at = self._stopwatch.now()
        self.on_request()
        try:
            self._call.post(with_request_id(self._request_id, body))
        except trio.WouldBlock:
            self.fail(Reason.PROTOCOL, "it replies without reading its stream")

    def check_time(self) -> float:
        """Fail it if its reply is overdue. Returns the seconds until that is worth checking again."""
        if self._expected is None or not self._call:
            return float("inf")
        sent_at = self._call.sent_at
        now = self._stopwatch.now()
        if sent_at is None:
            sent_at = min(now, self._posted_at + _STUCK_SECONDS)
        left = self._limit + _GRACE_SECONDS - (now - sent_at)
        if left <= 0:
            self._read()
            if self._expected:
                self.seconds = self._limit
                self.fail(Reason.TIMEOUT, self._too_late)
        return max(left, 0.001)

    def fail(self, reason: Reason, detail: str) -> None:
        """Only the first fault counts."""
        if not self.fault:
            self.fault, self._expected = Fault(reason, detail), None
            self.on_change()

    def close(self) -> None:
        self._closed = True
        if self._call:
            self._call.finish()

    def _read(self) -> None:
        assert self._call
        ended = self._call.ended  # read first: a last message may still be put in the queue before it
        while not self.fault and (message := self._call.poll()):
            self._take(*message)
        if ended and self._call.too_large:
            self.fail(Reason.PROTOCOL, _TOO_LARGE)
        elif ended and not self._closed:
            self.fail(Reason.CRASH, STREAM_ENDED)

    def _take(self, data: bytes, arrived_at: float) -> None:
        assert self._call
        sent_at = self._call.sent_at
        if self._expected and sent_at is not None and arrived_at - sent_at > self._limit:
            self.seconds = self._limit
            return self.fail(Reason.TIMEOUT, self._too_late)
        try:
            reply = pb.PlayRequest.FromString(data)
        except DecodeError:
            return self.fail(Reason.PROTOCOL, "it sent bytes that are not a PlayRequest")
        kind = reply.WhichOneof("kind")
        if not self._expected or sent_at is None or arrived_at < sent_at:
            return self.fail(Reason.PROTOCOL, "it sent a message unasked: out of turn, or a second reply")
        if reply.request_id != self._request_id:
            return self.fail(Reason.PROTOCOL, "it replied twice, or with the wrong request_id")
        if kind != self._expected:
            came = f"`{kind}`" if kind else "an empty message"
            return self.fail(Reason.PROTOCOL, f"it replied with {came} where `{self._expected}` was due")
        self.reply, self.seconds, self._expected = reply, arrived_at - sent_at, None
        self.on_reply()
        return self.on_change()
