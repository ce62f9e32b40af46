"""Answer gRPC's standard health checks and reflection requests, under the same limits as other calls."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

import handfoot_harness.rpc.grpcio  # noqa: F401 (it must configure grpcio before the next imports load it)

# isort: split
import trio
from google.protobuf.message import DecodeError
from grpc_health.v1 import health, health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from handfoot_harness.rpc.call import Call, Handler
from handfoot_protocol.framing import Status


def standard_methods(services: Sequence[str]) -> dict[str, Handler]:
    """Return the handler of each standard method, by its path, for a server with these services."""
    answers = {
        f"/{health.SERVICE_NAME}/Check": _check_health,
        f"/{health.SERVICE_NAME}/Watch": _watch_health,
        f"/{reflection.SERVICE_NAME}/ServerReflectionInfo": _reflect,
    }
    return {path: partial(_handle, answer, services) for path, answer in answers.items()}


async def _handle(
    answer: Callable[[Call, Sequence[str]], Awaitable[None]], services: Sequence[str], call: Call
) -> None:
    try:
        await answer(call, services)
    except DecodeError:
        call.finish(Status.INVALID_ARGUMENT, "the message is not of the type that this method takes")


async def _check_health(call: Call, services: Sequence[str]) -> None:
    if (request := await call.receive()) is None:
        return
    if _is_known(request, services):
        await call.send(health_pb2.HealthCheckResponse(status="SERVING").SerializeToString())
    else:
        call.finish(Status.NOT_FOUND)


async def _watch_health(call: Call, services: Sequence[str]) -> None:
    if (request := await call.receive()) is None:
        return
    status = "SERVING" if _is_known(request, services) else "SERVICE_UNKNOWN"
    await call.send(health_pb2.HealthCheckResponse(status=status).SerializeToString())
    await trio.sleep_forever()


def _is_known(request: bytes, services: Sequence[str]) -> bool:
    return health_pb2.HealthCheckRequest.FromString(request).service in ("", *services)


async def _reflect(call: Call, services: Sequence[str]) -> None:
    servicer: Any = reflection.ReflectionServicer([*services, health.SERVICE_NAME, reflection.SERVICE_NAME])
    while (data := await call.receive()) is not None:
        request = reflection_pb2.ServerReflectionRequest.FromString(data)
        for response in servicer.ServerReflectionInfo([request], None):
            await call.send(response.SerializeToString())
