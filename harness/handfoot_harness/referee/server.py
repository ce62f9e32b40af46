"""Give each bot a gRPC server of its own, so that no bot can use up what another needs."""

import secrets
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final

import trio
from google.protobuf.message import DecodeError

from handfoot import Reason, Rules
from handfoot_harness.referee.grpc_seat import MESSAGE_LIMIT, GrpcSeat
from handfoot_harness.rpc.call import Call
from handfoot_harness.rpc.clock import RefereeClock, open_clock
from handfoot_harness.rpc.local_call import LocalCall
from handfoot_harness.rpc.local_connection import Limits
from handfoot_harness.rpc.local_server import LocalServer
from handfoot_protocol.framing import Status
from handfoot_protocol.revisions import why_too_old
from handfoot_protocol.v1 import bot_pb2 as pb

# A bot needs one stream, and a tool such as grpcurl two. A seat allows larger messages after the hello.
_LIMITS: Final = Limits(connections=2, streams=4, message_bytes=4096, debt_seconds=0.1)
_SERVICE: Final = "handfoot.v1.RefereeService"


@dataclass(frozen=True)
class Invitation:
    """Tells one bot where to connect, and gives it the token for its seat."""

    address: str
    """The gRPC target."""
    token: str

    @property
    def socket(self) -> Path:
        return Path(self.address.removeprefix("unix://"))


class BotServer:
    """Joins each bot's stream to its seat. Every seat has its own address, and a token that works once."""

    def __init__(self, folder: Path, rules: Rules, clock: RefereeClock, nursery: trio.Nursery) -> None:
        self.clock = clock
        self._rules = rules
        self.refusals: Counter[str] = Counter()
        """Counts the calls that were refused because they had no valid token, by reason."""
        self._folder, self._nursery = folder, nursery

    @contextmanager
    def invite(self, seat: GrpcSeat, *, tcp: bool = False) -> Iterator[Invitation]:
        """Listen for this seat's bot until the block ends, on a Unix socket or on a loopback port.

        The connections that it has made by then stay open.
        """
        token, socket = secrets.token_hex(16), self._folder / secrets.token_hex(4)
        expected = {token: seat}
        methods = {"Play": partial(self._admit, expected)}
        server = LocalServer(_SERVICE, methods, _LIMITS, self.clock, self._nursery)
        try:
            yield Invitation(server.listen(None if tcp else socket), token)
        finally:
            expected.clear()
            server.stop_listening()
            socket.unlink(missing_ok=True)

    async def _admit(self, expected: dict[str, GrpcSeat], call: Call) -> None:
        assert isinstance(call, LocalCall)
        try:
            first = pb.PlayRequest.FromString(await call.receive() or b"")
        except DecodeError:
            first = pb.PlayRequest()
        if not first.HasField("hello"):
            self._refuse(call, Status.INVALID_ARGUMENT, "the first message must be a hello")
            return
        seat = expected.pop(first.hello.token, None)
        if seat is None:
            self._refuse(
                call,
                Status.UNAUTHENTICATED,
                "the token is unknown or used: send HANDFOOT_TOKEN, once",
            )
            return
        if too_old := why_too_old(first.hello, self._rules):
            call.finish(Status.FAILED_PRECONDITION, too_old)
            seat.fail(Reason.PROTOCOL, too_old)
            return
        call.reader.limit = MESSAGE_LIMIT
        seat.accept(call, first.hello)
        await trio.sleep_forever()

    def _refuse(self, call: Call, code: Status, why: str) -> None:
        self.refusals[why] += 1
        call.finish(code, why)


@asynccontextmanager
async def open_bot_server(folder: Path, rules: Rules) -> AsyncIterator[BotServer]:
    """Serve bots until the block ends. `folder` is for the sockets: it must be private, with a short path."""
    async with open_clock() as clock, trio.open_nursery() as nursery:
        yield BotServer(folder, rules, clock, nursery)
        nursery.cancel_scope.cancel()
