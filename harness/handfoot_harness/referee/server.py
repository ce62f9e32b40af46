"""The gRPC server to which bots connect."""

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
from handfoot_harness.rpc.bridge import Bridge, Call, Service, grpc
from handfoot_protocol.v1 import bot_pb2 as pb

# The oldest revisions that can play. A new setting would raise the second, for games that use it.
_PROTOCOL_NEEDED: Final = 1
_RULES_NEEDED: Final = 1
_STREAMS: Final = 4  # on one connection: a bot needs one, and a tool such as grpcurl two

# A bot that is stopped in a debugger acknowledges nothing, and gRPC closes a connection whose ping or
# settings go unacknowledged for a minute. So send no pings and wait for ever. Bots are on this machine,
# where the kernel closes a dead process's socket, and the game's clock limits a bot that hangs.
_NEVER: Final = 2**31 - 1
_NO_TRANSPORT_TIMEOUTS: Final = (
    ("grpc.http2.bdp_probe", 0),
    ("grpc.keepalive_time_ms", _NEVER),
    ("grpc.http2.ping_timeout_ms", _NEVER),
    ("grpc.http2.settings_timeout", _NEVER),
)


class BotServer:
    """Joins each bot's stream to its seat. A bot names its seat with a token that works once."""

    def __init__(self, bridge: Bridge, socket: Path, nursery: trio.Nursery) -> None:
        self.socket = socket
        self.refusals: Counter[str] = Counter()
        """Why calls that showed no good token were turned away."""
        self._bridge, self._nursery = bridge, nursery
        self._expected: dict[str, GrpcSeat] = {}
        self._service = Service(
            "handfoot.v1.RefereeService",
            {"Play": self._admit},
            MESSAGE_LIMIT,
            _STREAMS,
            _NO_TRANSPORT_TIMEOUTS,
        )
        self._tcp_address: str | None = None
        self._opening_tcp = trio.Lock()

    async def address(self, *, tcp: bool = False) -> str:
        """Return the server's gRPC target. The loopback port opens only once it is asked for."""
        if not tcp:
            return f"unix://{self.socket}"
        async with self._opening_tcp:
            if self._tcp_address is None:
                self._tcp_address = f"127.0.0.1:{await self._nursery.start(self.serve, '127.0.0.1:0')}"
        return self._tcp_address

    @contextmanager
    def expect(self, seat: GrpcSeat) -> Iterator[str]:
        """Yield a token with which one bot can take this seat until the block ends."""
        token = secrets.token_hex(16)
        self._expected[token] = seat
        try:
            yield token
        finally:
            self._expected.pop(token, None)

    async def serve(self, address: str, task_status: trio.TaskStatus[int] = trio.TASK_STATUS_IGNORED) -> None:
        """Listen on an address until cancelled. The task reports its port when it has started."""
        async with self._bridge.serve(self._service, address) as port:
            task_status.started(port)
            await trio.sleep_forever()

    async def _admit(self, call: Call) -> None:
        try:
            first = pb.PlayRequest.FromString(await call.receive() or b"")
        except DecodeError:
            first = pb.PlayRequest()
        if not first.HasField("hello"):
            self._refuse(call, grpc.StatusCode.INVALID_ARGUMENT, "the first message must be a hello")
            return
        seat = self._expected.pop(first.hello.token, None)
        if seat is None:
            self._refuse(
                call,
                grpc.StatusCode.UNAUTHENTICATED,
                "the token is unknown or used: send HANDFOOT_TOKEN, once",
            )
            return
        if too_old := _too_old(first.hello):
            call.finish(grpc.StatusCode.FAILED_PRECONDITION, too_old)
            seat.fail(Reason.PROTOCOL, too_old)
            return
        seat.accept(call, first.hello)
        await trio.sleep_forever()

    def _refuse(self, call: Call, code: grpc.StatusCode, why: str) -> None:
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
async def open_bot_server(bridge: Bridge, socket: Path) -> AsyncIterator[BotServer]:
    """Serve bots until the block ends. `socket` should lie in a private folder with a short path."""
    async with trio.open_nursery() as nursery:
        server = BotServer(bridge, socket, nursery)
        await nursery.start(server.serve, await server.address())
        yield server
        nursery.cancel_scope.cancel()
