"""Adapt the h2 library to a gRPC server whose clients cannot be trusted."""

from typing import Any, Final

from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.exceptions import ProtocolError
from h2.frame_buffer import FrameBuffer
from h2.settings import SettingCodes, Settings
from hyperframe.frame import DataFrame, Frame, GoAwayFrame, HeadersFrame, SettingsFrame

FRAME_BYTES: Final = 2**14
"""The largest frame that every client accepts, and the largest that the server accepts."""
_FRAME_HEADER_BYTES: Final = 9
_MAX_HEADER_BYTES: Final = 2**13
_KNOWN_SETTINGS: Final = frozenset(SettingCodes)


class ServerHttp2(H2Connection):
    """Holds the HTTP/2 state of one client's connection, in bounded memory."""

    DEFAULT_MAX_HEADER_LIST_SIZE = _MAX_HEADER_BYTES
    MAX_CLOSED_STREAMS = 1024

    def __init__(self, max_streams: int) -> None:
        super().__init__(H2Configuration(client_side=False))
        self.incoming_buffer = self._frames = _FrameFilter(server=True)
        limits = {**self.local_settings, SettingCodes.MAX_CONCURRENT_STREAMS: max_streams}
        self.local_settings = Settings(client=False, initial_values=limits)  # type: ignore[arg-type]
        self.initiate_connection()

    def take_overhead(self) -> int:
        """Return the size of the frames that have come since the last call, without their messages."""
        overhead, self._frames.overhead = self._frames.overhead, 0
        return overhead


class _FrameFilter(FrameBuffer):
    """Splits a client's bytes into frames, and keeps those from h2 that it would handle badly."""

    overhead = _bytes_since_frame = 0

    def add_data(self, data: Any) -> None:
        # h2 would collect 16 MiB of one frame before it checks the size.
        if self._bytes_since_frame > 2 * FRAME_BYTES:
            raise ProtocolError
        self._bytes_since_frame += len(data)
        super().add_data(data)

    def __next__(self) -> Frame:
        while True:
            frame = super().__next__()
            self._bytes_since_frame = 0
            if isinstance(frame, DataFrame):
                self.overhead += _FRAME_HEADER_BYTES + frame.pad_length
                return frame
            self.overhead += _FRAME_HEADER_BYTES + frame.body_len
            if isinstance(frame, HeadersFrame) and len(frame.data) > _MAX_HEADER_BYTES:
                raise ProtocolError  # h2 would decode it first, which is slow
            if isinstance(frame, SettingsFrame):  # h2 would store unknown ones, and visit them at every frame
                frame.settings = {
                    key: frame.settings[key] for key in frame.settings if key in _KNOWN_SETTINGS
                }
            # After a GOAWAY the open streams may finish (RFC 9113, section 6.8), but h2 would end them.
            # A client that really leaves also closes its socket.
            if not isinstance(frame, GoAwayFrame):
                return frame
