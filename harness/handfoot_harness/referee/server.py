"""Run the gRPC server to which bots connect."""

import secrets
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Final

import trio
from google.protobuf.message import DecodeError

from handfoot import Reason
from handfoot_harness.referee.grpc_seat import MESSAGE_LIMIT, GrpcSeat
from handfoot_harness.rpc.clock import RefereeClock, open_clock
from handfoot_harness.rpc.local_call import LocalCall
from handfoot_harness.rpc.local_server import LocalServer
from handfoot_protocol.framing import Status
from handfoot_protocol.v1 import bot_pb2 as pb

# The oldest revisions that can play. A new setting would raise the second, for games that use it.
_PROTOCOL_NEEDED: Final = 1
_RULES_NEEDED: Final = 1
_STREAMS: Final = 4  # on one connection: a bot needs one, and a tool such as grpcurl two
_SERVICE: Final = "handfoot.v1.RefereeService"


class BotServer:
    """Joins each bot's stream to its seat. A bot names its seat with a token that works once."""

    def __init__(self, socket: Path, clock: RefereeClock, nursery: trio.Nursery) -> None:
        self.socket, self.clock = socket, clock
        self.refusals: Counter[str] = Counter()
        """Counts the calls that were refused because they had no valid token, by reason."""
        self._expected: dict[str, GrpcSeat] = {}
        self._server = LocalServer(
            _SERVICE, {"Play": self._admit}, MESSAGE_LIMIT, clock, nursery, streams_per_connection=_STREAMS
        )
        self._server.listen_on_socket(socket)
        self._port: int | None = None

    async def address(self, *, tcp: bool = False) -> str:
        """Return the server's gRPC target. The loopback port opens only once it is asked for."""
        if not tcp:
            return f"unix://{self.socket}"
        self._port = self._port or self._server.listen_on_loopback()
        return f"127.0.0.1:{self._port}"

    @contextmanager
    def expect(self, seat: GrpcSeat) -> Iterator[str]:
        """Yield a token with which one bot can take this seat until the block ends."""
        token = secrets.token_hex(16)
        self._expected[token] = seat
        try:
            yield token
        finally:
            self._expected.pop(token, None)

    async def _admit(self, call: LocalCall) -> None:
        try:
            first = pb.PlayRequest.FromString(await call.receive() or b"")
        except DecodeError:
            first = pb.PlayRequest()
        if not first.HasField("hello"):
            self._refuse(call, Status.INVALID_ARGUMENT, "the first message must be a hello")
            return
        seat = self._expected.pop(first.hello.token, None)
        if seat is None:
            self._refuse(
                call,
                Status.UNAUTHENTICATED,
                "the token is unknown or used: send HANDFOOT_TOKEN, once",
            )
            return
        if too_old := _too_old(first.hello):
            call.finish(Status.FAILED_PRECONDITION, too_old)
            seat.fail(Reason.PROTOCOL, too_old)
            return
        seat.accept(call, first.hello)
        await trio.sleep_forever()

    def _refuse(self, call: LocalCall, code: Status, why: str) -> None:
        self.refusals[why] += 1
        call.finish(code, why)


def _too_old(hello: pb.Hello) -> str | None:
    for name, known, needed in (
        ("protocol_revision", hello.protocol_revision, _PROTOCOL_NEEDED),
        ("rules_revision", hello.rules_revision, _RULES_NEEDED),
    ):
        if known < needed:
            return f"its hello gives {name} {known}, but these games need {needed} or later"
    return None


@asynccontextmanager
async def open_bot_server(socket: Path) -> AsyncIterator[BotServer]:
    """Serve bots until the block ends. `socket` should lie in a private folder with a short path."""
    async with open_clock() as clock, trio.open_nursery() as nursery:
        yield BotServer(socket, clock, nursery)
        nursery.cancel_scope.cancel()
