"""This module serves a hub as watch.proto's gRPC service."""

from collections.abc import Awaitable, Callable
from typing import Final

import trio
from google.protobuf.message import DecodeError

from handfoot_harness.live.feed import DroppedError, NotInPlayError
from handfoot_harness.live.hub import Hub
from handfoot_harness.messages import log
from handfoot_harness.rpc.call import Call, Handler
from handfoot_protocol.framing import Status
from handfoot_protocol.v1 import watch_pb2 as pb

REQUEST_LIMIT: Final = 1024
_REQUEST_SECONDS: Final = 30


def watch_methods(hub: Hub) -> dict[str, Handler]:
    """Return a handler for each method of the service, by name."""

    async def watch(call: Call, request: bytes) -> None:
        await hub.send_feed_events(call.send, moves=pb.WatchRequest.FromString(request).moves)

    async def follow(call: Call, request: bytes) -> None:
        wanted = pb.FollowRequest.FromString(request)
        await hub.send_frames(call.send, wanted.game, wanted.skip_game)

    return {"Watch": _handler(watch), "Follow": _handler(follow)}


def _handler(answer: Callable[[Call, bytes], Awaitable[None]]) -> Handler:
    """Return a handler that reads one request, calls `answer`, and turns errors into gRPC statuses."""

    async def handle(call: Call) -> None:
        try:
            with trio.fail_after(_REQUEST_SECONDS):
                request = await call.receive()
            if request is None:
                raise DecodeError
            await answer(call, request)
        except (DecodeError, trio.TooSlowError):
            call.finish(Status.INVALID_ARGUMENT, "send one request, as watch.proto describes it")
        except DroppedError as error:
            call.finish(Status.RESOURCE_EXHAUSTED, str(error))
        except NotInPlayError as error:
            call.finish(Status.NOT_FOUND, str(error))
        except Exception:  # a failure in one watcher's call must not stop the games
            log.exception("A watcher's call failed.")
            call.finish(Status.INTERNAL, "the server failed, and its log has the cause")

    return handle
