"""Answer a gRPC call that was sent to the port of the pages."""

from urllib.parse import quote

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

_FAILED_PRECONDITION = b"9"


class WrongPortResponse(Response):
    """A gRPC error that names the right address. Every gRPC client can show it."""

    def __init__(self, address: str) -> None:
        self._message = f"That is the address of the league's pages. Commands need its other one: {address}"
        super().__init__(self._message, 404, media_type="text/plain")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if "http.response.trailers" not in scope["extensions"]:  # HTTP/1.1, so this is no gRPC client
            return await super().__call__(scope, receive, send)
        headers = [(b"content-type", b"application/grpc")]
        status = [(b"grpc-status", _FAILED_PRECONDITION), (b"grpc-message", quote(self._message).encode())]
        await send({"type": "http.response.start", "status": 200, "headers": headers, "trailers": True})
        await send({"type": "http.response.body"})
        return await send({"type": "http.response.trailers", "headers": status})
