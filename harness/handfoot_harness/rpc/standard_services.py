"""Answer gRPC's standard health checks and reflection requests for a `LocalServer`."""

from typing import Any, Final

import trio

import handfoot_harness.rpc.bridge  # noqa: F401 (it must configure grpcio before the next imports load it)

# isort: split
from grpc_health.v1 import health, health_pb2
from grpc_reflection.v1alpha import reflection, reflection_pb2

from handfoot_harness.rpc.local_call import LocalCall
from handfoot_protocol.framing import Status

_CHECK: Final = f"/{health.SERVICE_NAME}/Check"
_WATCH: Final = f"/{health.SERVICE_NAME}/Watch"
_REFLECT: Final = f"/{reflection.SERVICE_NAME}/ServerReflectionInfo"


async def serve(call: LocalCall, service: str) -> None:
    """Serve a call to one of the standard methods, and refuse any other."""
    if call.method in (_CHECK, _WATCH):
        await _report_health(call, service)
    elif call.method == _REFLECT:
        await _reflect(call, service)
    else:
        call.finish(Status.UNIMPLEMENTED, f"there is no such method: the service here is {service}")


async def _report_health(call: LocalCall, service: str) -> None:
    request = health_pb2.HealthCheckRequest.FromString(await call.receive() or b"")
    is_known, response = request.service in ("", service), health_pb2.HealthCheckResponse
    if call.method == _CHECK and not is_known:
        call.finish(Status.NOT_FOUND)
        return
    call.post(response(status=response.SERVING if is_known else response.SERVICE_UNKNOWN).SerializeToString())
    if call.method == _WATCH:
        await trio.sleep_forever()


async def _reflect(call: LocalCall, service: str) -> None:
    servicer: Any = reflection.ReflectionServicer([service, health.SERVICE_NAME, reflection.SERVICE_NAME])
    while (data := await call.receive()) is not None:
        request = reflection_pb2.ServerReflectionRequest.FromString(data)
        for response in servicer.ServerReflectionInfo([request], None):
            call.post(response.SerializeToString())
