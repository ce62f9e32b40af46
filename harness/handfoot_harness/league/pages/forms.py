"""Read the small forms that visitors post. Uploads have a reader of their own."""

from collections import defaultdict
from contextlib import aclosing, suppress
from typing import Final
from urllib.parse import parse_qsl

import trio
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

_MAX_BYTES: Final = 4096
_SECONDS: Final = 30


async def read_form(request: Request) -> defaultdict[str, str]:
    """Return a form's fields. One that is missing is empty."""
    body = b""
    with trio.move_on_after(_SECONDS), suppress(ClientDisconnect):
        async with aclosing(request.stream()) as chunks:
            async for chunk in chunks:
                if len(body := body + chunk) > _MAX_BYTES:
                    raise HTTPException(413, "That is far too long for this form.")
            return defaultdict(str, parse_qsl(body.decode(errors="replace")))
    raise HTTPException(400, "The form was incomplete. Send it again.")
