"""This module reads a `Feed` from another process, over gRPC."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

import trio
from google.protobuf.message import DecodeError, Message

from handfoot_harness.errors import HandfootError
from handfoot_harness.live.feed import DroppedError, NotInPlayError, OnFeedEvents, OnFrames, UnreachableError
from handfoot_harness.live.feed_codec import SERVICE, read_feed_event
from handfoot_harness.live.frame_codec import read_frame_batch
from handfoot_harness.rpc.grpcio import grpc
from handfoot_protocol.v1 import watch_pb2 as pb

_T = TypeVar("_T")


@dataclass(frozen=True)
class RemoteFeed:
    """This is the feed of a run or a league in another process."""

    address: str
    """The name to use in error messages."""
    connect: Callable[[], grpc.Channel]
    explain_unreachable: Callable[[str], str] = str
    """Turns gRPC's details of a failed call into a message for the user."""
    token: str = ""

    async def watch(self, on_event: OnFeedEvents, *, moves: bool = False) -> None:
        await self._stream("Watch", pb.WatchRequest(moves=moves), read_feed_event, on_event)

    async def follow(self, on_event: OnFrames, game: int = 0, *, skip_game: int = 0) -> None:
        await self._stream(
            "Follow", pb.FollowRequest(game=game, skip_game=skip_game), read_frame_batch, on_event
        )

    async def _stream(
        self,
        method: str,
        request: Message,
        read: Callable[[bytes], _T],
        on_event: Callable[[_T], Awaitable[None]],
    ) -> None:
        threads = trio.CapacityLimiter(math.inf)  # a quiet stream must not use up trio's default threads
        with self.connect() as channel:  # closing it also frees the thread that waits for a message
            start: grpc.UnaryStreamMultiCallable[bytes, bytes] = channel.unary_stream(f"/{SERVICE}/{method}")
            metadata = (("authorization", f"Bearer {self.token}"),) if self.token else ()
            call = start(request.SerializeToString(), metadata=metadata)
            has_received = False
            while True:
                try:
                    data = await trio.to_thread.run_sync(
                        next, call, None, abandon_on_cancel=True, limiter=threads
                    )
                    if data is None:
                        return
                    events = read(data)
                except grpc.RpcError:
                    if has_received and call.code() is not grpc.StatusCode.RESOURCE_EXHAUSTED:
                        raise UnreachableError(
                            f"{self.address} has stopped, or the connection was lost."
                        ) from None
                    raise self._explain(call.code(), call.details() or "", request) from None
                except (DecodeError, LookupError, ValueError):
                    raise HandfootError(
                        f"{self.address} sent data that this handfoot cannot read. Upgrade it."
                    ) from None
                has_received = True
                await on_event(events)

    def _explain(self, code: grpc.StatusCode, details: str, request: Message) -> HandfootError:
        if code is grpc.StatusCode.RESOURCE_EXHAUSTED:
            return DroppedError(details)
        if code is grpc.StatusCode.NOT_FOUND and isinstance(request, pb.FollowRequest):
            return NotInPlayError(request.game)
        if code is grpc.StatusCode.FAILED_PRECONDITION:  # the port of a league's pages names the right one
            return HandfootError(details)
        if code is grpc.StatusCode.UNIMPLEMENTED:
            return HandfootError(f"{self.address} is not a league's gRPC port: it has nothing to watch.")
        return UnreachableError(self.explain_unreachable(details))
