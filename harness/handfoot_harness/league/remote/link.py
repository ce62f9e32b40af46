"""Hold the connection of one remote bot, and make a seat of each process that it relays."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Final

import trio
from google.protobuf.message import DecodeError

from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.league.settings import LeagueSettings
from handfoot_harness.referee.grpc_seat import GrpcSeat
from handfoot_harness.referee.players import Player
from handfoot_harness.rpc.call import Call, Violation
from handfoot_harness.rpc.clock import RefereeClock
from handfoot_protocol.revisions import why_too_old
from handfoot_protocol.v1 import bot_pb2
from handfoot_protocol.v1 import league_pb2 as pb

NETWORK_SECONDS: Final = 0.5
"""This much of each answer's time is not charged to a remote bot."""
MESSAGE_LIMIT: Final = 2**16
_MESSAGES_A_SECOND: Final = 400
"""For all remote bots together, because the league's own process referees their games."""
_SPARE_MESSAGES: Final = 8
_MAX_UNSENT: Final = 32
_SECONDS_AFTER_A_FAULT: Final = 1


class Pace:
    """This spaces out the messages to all remote bots. A bot's clock starts when its message leaves."""

    def __init__(self) -> None:
        self._next = 0.0

    async def wait(self) -> None:
        now = trio.current_time()
        self._next = max(self._next + 1 / _MESSAGES_A_SECOND, now - 0.02)  # a short burst needs no sleep
        if self._next > now:
            await trio.sleep_until(self._next)


class _RelayedStream:
    """This is the stream of one process on the member's machine, as a `GrpcSeat` needs it."""

    def __init__(self, number: int, link: "RemoteLink", seat: GrpcSeat) -> None:
        self.number, self._link, self.seat = number, link, seat
        self.sent_at: float | None = None
        self.ended = False
        self.violation: Violation | None = None
        self.on_change: Callable[[], None] = lambda: None
        self.read_now: Callable[[], None] = lambda: None
        self.inbox: deque[tuple[bytes, float]] = deque(maxlen=2)

    def poll(self) -> tuple[bytes, float] | None:
        return self.inbox.popleft() if self.inbox else None

    def post(self, message: bytes) -> None:
        self.sent_at = None
        self._link.post(pb.ConnectResponse(to_bot=pb.RelayedMessage(process=self.number, data=message)))

    def finish(self) -> None:
        self._link.post(pb.ConnectResponse(stop_process=self.number))


class RemoteLink:
    """A link keeps the processes for one side ready, and lends them to one table at a time."""

    def __init__(
        self,
        call: Call,
        user: User,
        name: str,
        hash: str,
        settings: LeagueSettings,
        clock: RefereeClock,
        pace: Pace,
    ) -> None:
        self.user, self.name, self._hash = user, name, hash
        self.is_playing = self.is_leaving = self.has_ended = False
        self._call, self._settings, self._clock, self._pace = call, settings, clock, pace
        self._streams: dict[int, _RelayedStream] = {}
        self._numbers, self._credit, self._is_ready = count(1), _SPARE_MESSAGES, False
        self._to_send, self._unsent = trio.open_memory_channel[pb.ConnectResponse](_MAX_UNSENT)
        self._changed, self._scope = trio.Event(), trio.CancelScope()
        self._refusal: RefusedError | None = None
        self._reason_to_leave = ""

    @property
    def is_ready(self) -> bool:
        """Return whether its processes have said hello, and none has failed."""
        return self._is_ready and not any(each.seat.fault for each in self._streams.values())

    @property
    def is_free(self) -> bool:
        return self.is_ready and not (self.is_playing or self.is_leaving or self.has_ended)

    async def run(self) -> None:
        """Relay messages until the bot has left. Raise `RefusedError` if the league ended the link."""
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._read)
                    nursery.start_soon(self._write)
                    await self._keep_ready()
                    self._to_send.close()
        finally:
            self.end()
        if self._refusal:
            raise self._refusal

    def end(self, code: ErrorCode = ErrorCode.FAILED_PRECONDITION, reason: str = "") -> None:
        """End the link at once, which forfeits any game in play. A `reason` is sent to the member."""
        if not self.has_ended:
            self.has_ended, self._refusal = True, RefusedError(code, reason) if reason else None
            self._scope.cancel()
            for stream in list(self._streams.values()):
                self._end_stream(stream)

    def leave(self, reason: str = "") -> None:
        """End the link once no game is in play, and all that was posted has been sent."""
        self.is_leaving, self._reason_to_leave = True, reason
        self._changed.set()

    def post(self, response: pb.ConnectResponse) -> None:
        try:
            self._to_send.send_nowait(response)
        except trio.WouldBlock:
            self.end(ErrorCode.RATE_LIMITED, "The client does not read what the league sends.")
        except trio.ClosedResourceError:
            pass

    async def send(self, response: pb.ConnectResponse) -> None:
        """Post a message once the earlier ones have left. This is for many messages in a row."""
        while self._to_send.statistics().current_buffer_used and not self.has_ended:
            await trio.sleep(0.01)
        self.post(response)

    def reserve(self) -> None:
        """Keep a free link for one game. `players` must follow."""
        self.is_playing = True

    @contextmanager
    def players(self) -> Iterator[list[Player]]:
        """Yield the players of a reserved link. If the block raises, its processes are replaced."""
        try:
            yield [Player(self.name, self._hash, each.seat) for each in self._streams.values()]
        except BaseException:
            self._is_ready = False
            raise
        finally:
            self.is_playing = False
            self._changed.set()

    async def _keep_ready(self) -> None:
        while self.is_playing or not self.is_leaving:
            self._changed = trio.Event()
            if self.is_playing or self.is_ready:
                await self._changed.wait()
            else:
                await self._start_processes()

    async def _start_processes(self) -> None:
        self._is_ready, old, self._streams = False, self._streams, {}
        for stream in old.values():
            stream.seat.close()
        await trio.sleep(_SECONDS_AFTER_A_FAULT if old else 0)
        for _ in range(self._settings.rules.players // 2):
            number = next(self._numbers)
            self._streams[number] = _RelayedStream(number, self, GrpcSeat(self._clock))
            self.post(pb.ConnectResponse(start_process=number))
        with trio.move_on_after(self._settings.start_time):
            while not (self.is_leaving or all(each.seat.hello for each in self._streams.values())):
                self._changed = trio.Event()
                await self._changed.wait()
            self._is_ready = True
            return
        self.end(reason=f"The bot did not start within the league's limit of {self._settings.start_time} s.")

    async def _write(self) -> None:
        async for response in self._unsent:
            await self._pace.wait()
            self._credit = min(self._credit + 2, _SPARE_MESSAGES)
            if stream := self._streams.get(response.to_bot.process):
                stream.sent_at = self._clock.now() + NETWORK_SECONDS
            await self._call.send(response.SerializeToString())
        self.end(reason=self._reason_to_leave)

    async def _read(self) -> None:
        while (data := await self._call.receive()) is not None:
            self._credit -= 1
            if self._credit < 0:
                return self.end(ErrorCode.RATE_LIMITED, "The client sent messages that nobody asked for.")
            if len(data) > MESSAGE_LIMIT:
                return self.end(ErrorCode.TOO_LARGE, f"A message may have {MESSAGE_LIMIT // 1024} KiB.")
            try:
                self._receive(pb.ConnectRequest.FromString(data))
            except DecodeError:
                return self.end(ErrorCode.INVALID_ARGUMENT, "Send the requests that league.proto describes.")
        return self.end()

    def _receive(self, request: pb.ConnectRequest) -> None:
        if request.leave:
            self.leave()
        elif stream := self._streams.get(request.process_ended):
            self._end_stream(stream)
        elif stream := self._streams.get(request.from_bot.process):
            if stream.seat.hello:
                stream.inbox.append((request.from_bot.data, self._clock.now()))
                stream.on_change()
            else:
                self._greet(stream, bot_pb2.PlayRequest.FromString(request.from_bot.data).hello)
        if not self.is_playing:
            self._changed.set()

    def _greet(self, stream: _RelayedStream, hello: bot_pb2.Hello) -> None:
        if too_old := why_too_old(hello, self._settings.rules):
            self.end(reason=f"{self.name} cannot play here: {too_old}.")
        else:
            stream.seat.accept(stream, hello)

    def _end_stream(self, stream: _RelayedStream) -> None:
        stream.ended = True
        stream.on_change()
