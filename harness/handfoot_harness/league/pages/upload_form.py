"""Read the upload form as it arrives, so that the limits on uploads apply from the first byte."""

import logging
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Final

import trio
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import ClientDisconnect, Request

from handfoot_harness.league.errors import ErrorCode, RefusedError

_MAX_FIELD_BYTES: Final = 16 * 1024
"""The limit for everything in the form except the file."""
_HEAD_SECONDS: Final = 30
_DRAIN_SECONDS: Final = 30

# The parser logs each malformed form, which would reach the organiser's terminal. The member is told instead.
logging.getLogger("python_multipart").addHandler(logging.NullHandler())


class UploadForm:
    """This class parses a form that has an optional field `name`, followed by the file."""

    def __init__(self, request: Request) -> None:
        self.file_name: str | None = None
        self._body = request.stream()
        self._header, self._name, self._content = bytearray(), bytearray(), bytearray()
        self._part: bytearray | None = None
        self._is_whole = False
        self._other_bytes = 0
        boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary", b"")
        self._parser = MultipartParser(
            boundary[:70] or b"-",
            {
                "on_header_field": self._on_header,
                "on_header_value": self._on_header,
                "on_header_end": self._on_header_end,
                "on_part_data": self._on_data,
                "on_part_end": self._on_part_end,
            },
        )

    @property
    def bot_name(self) -> str:
        return self._name.decode(errors="replace").strip()

    async def read_head(self) -> str:
        """Read up to the start of the file, and return the file's name."""
        with trio.move_on_after(_HEAD_SECONDS):
            while self.file_name is None:
                await self._read_more()
        if not self.file_name:
            raise RefusedError(ErrorCode.INVALID_ARGUMENT, "No file came with the form. Choose one.")
        return self.file_name

    async def chunks(self) -> AsyncGenerator[bytes, None]:
        while self._content or not self._is_whole:
            if not self._content:
                await self._read_more()
            chunk = bytes(self._content)
            self._content.clear()
            yield chunk

    async def drain(self, most: int) -> None:
        """Discard the rest of the request. A browser shows no answer while it is still sending."""
        with trio.move_on_after(_DRAIN_SECONDS), suppress(ClientDisconnect):
            async for data in self._body:
                if (most := most - len(data)) < 0:
                    break

    async def _read_more(self) -> None:
        try:
            data = await anext(self._body)
            before = len(self._content)
            self._parser.write(data)
        except (StopAsyncIteration, ClientDisconnect, FormParserError):
            raise RefusedError(
                ErrorCode.INVALID_ARGUMENT, "The form was incomplete, or had no file. Try again."
            ) from None
        self._other_bytes += len(data) - (len(self._content) - before)
        if self._other_bytes > _MAX_FIELD_BYTES:
            raise RefusedError(
                ErrorCode.TOO_LARGE, f"The form's fields are larger than {_MAX_FIELD_BYTES // 1024} KiB."
            )

    def _on_header(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def _on_header_end(self) -> None:
        header, self._header = bytes(self._header), bytearray()
        if header.lower().startswith(b"content-disposition") and self.file_name is None:
            options = parse_options_header(header[len(b"content-disposition") :])[1]
            if b"filename" in options:
                self.file_name, self._part = options[b"filename"].decode(errors="replace"), self._content
            elif options.get(b"name") == b"name":
                self._part = self._name

    def _on_data(self, data: bytes, start: int, end: int) -> None:
        if self._part is not None:
            self._part += data[start:end]

    def _on_part_end(self) -> None:
        self._is_whole = self._is_whole or self._part is self._content
        self._part = None
