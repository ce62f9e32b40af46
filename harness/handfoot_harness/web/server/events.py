"""This module sends server-sent events."""

import json
from collections.abc import Awaitable, Callable
from typing import Final, TypeAlias

import trio
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

Emit: TypeAlias = Callable[[str, object], Awaitable[None]]
"""Sends one event, given its name and a JSON value. It waits if the browser reads slowly."""

_QUIET_SECONDS: Final = 20


def is_poll(request: Request) -> bool:
    """Return whether the browser wants only what is known now, and then a "pause" event. See stream.js."""
    return "once" in request.query_params


class EventStream(Response):
    """This response sends the events of `produce`, until that returns or the browser disconnects."""

    def __init__(self, produce: Callable[[Emit], Awaitable[None]]) -> None:
        self._produce = produce

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        one_at_a_time = trio.Lock()

        async def write(text: str) -> None:
            async with one_at_a_time:
                await send({"type": "http.response.body", "body": text.encode(), "more_body": True})

        async def emit(name: str, value: object) -> None:
            await write(f"event: {name}\ndata: {json.dumps(value, separators=(',', ':'))}\n\n")

        async def keep_open() -> None:
            while True:  # a proxy closes a connection that stays quiet
                await write("retry: 1000\n\n")
                await trio.sleep(_QUIET_SECONDS)

        async def until_gone() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            nursery.cancel_scope.cancel()

        headers = [(b"content-type", b"text/event-stream"), (b"x-accel-buffering", b"no")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        if scope["method"] != "HEAD":
            async with trio.open_nursery() as nursery:
                nursery.start_soon(keep_open)
                nursery.start_soon(until_gone)
                await self._produce(emit)
                nursery.cancel_scope.cancel()
        await send({"type": "http.response.body"})
