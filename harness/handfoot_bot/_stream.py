"""Open the gRPC stream to the referee, on which a bot sends one message and then waits for the next.

One stream in lock step needs very little of HTTP/2 (RFC 9113), so this module writes the frames itself.
Importing grpcio or h2 would nearly double the time that a bot takes to start, and sending a message through
either costs more than a simple bot's whole turn.
"""

import socket
import struct
import sys
from collections import deque
from contextlib import suppress
from typing import Final

from handfoot_protocol.codec import PLAY_METHOD
from handfoot_protocol.framing import CONTENT_TYPE, MessageReader, Status, frame

_PREFACE: Final = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_FRAME_HEADER: Final = struct.Struct(">IBI")  # the length and the type, the flags, and the stream's id
_DATA, _HEADERS, _RST_STREAM, _SETTINGS, _PING, _WINDOW_UPDATE, _CONTINUATION = 0, 1, 3, 4, 6, 8, 9
_END_STREAM, _ACK, _END_HEADERS = 0x1, 0x1, 0x4
_CONNECTION, _CALL = 0, 1  # stream ids
_SETTING: Final = struct.Struct(">HI")
_INITIAL_WINDOW_SIZE: Final = 4  # the id of that setting
_DEFAULT_WINDOW, _RECEIVE_WINDOW, _MAX_FRAME_BYTES = 65_535, 2**24, 2**14

_SEND_FLAGS: Final = getattr(socket, "MSG_NOSIGNAL", 0)
_REQUEST_HEADERS: Final = (
    (":method", "POST"),
    (":scheme", "http"),
    (":path", PLAY_METHOD),
    (":authority", "localhost"),
    ("te", "trailers"),
    CONTENT_TYPE,
)
_ENDED_WELL: Final = bytes.fromhex("40889acac8b21234da8f8107")  # `grpc-status: 0`, as the referee encodes it


class StreamError(Exception):
    """The referee ended the stream with an error, or could not be reached."""


class Stream:
    """Represents the call to `RefereeService.Play`. `address` is `unix://PATH` or `HOST:PORT`."""

    def __init__(self, address: str) -> None:
        try:
            self._socket = _connect(address)
        except (OSError, ValueError, OverflowError) as error:
            raise StreamError(f"failed to connect: {error}") from None
        self._socket.setblocking(True)  # the bot may have called socket.setdefaulttimeout
        self._file = self._socket.makefile("rb")
        self._reader = MessageReader()
        self._inbox: deque[bytes] = deque()
        self._header_blocks: list[bytes] = []
        self._is_last_block = self._has_ended = False
        # Flow control: the bytes that may still be sent, by stream id, and those received since an update.
        self._windows = [_DEFAULT_WINDOW, _DEFAULT_WINDOW]
        self._initial_window, self._bytes_received = _DEFAULT_WINDOW, 0

        settings = _SETTING.pack(_INITIAL_WINDOW_SIZE, _RECEIVE_WINDOW)
        self._send(_SETTINGS, 0, _CONNECTION, settings, prefix=_PREFACE)
        self._send(_WINDOW_UPDATE, 0, _CONNECTION, (_RECEIVE_WINDOW - _DEFAULT_WINDOW).to_bytes(4))
        # HPACK's simplest form: a zero byte, and then the name and the value, each after its length.
        fields = [f"\0{len(name):c}{name}{len(value):c}{value}" for name, value in _REQUEST_HEADERS]
        self._send(_HEADERS, _END_HEADERS, _CALL, "".join(fields).encode())

    def exchange(self, message: bytes) -> bytes | None:
        """Send a message, and return the referee's next one, or None at the end of the stream."""
        data, windows = frame(message), self._windows
        while data and not self._has_ended:
            if (size := min(len(data), _MAX_FRAME_BYTES, *windows)) > 0:
                self._send(_DATA, 0, _CALL, data[:size])
                data = data[size:]
                windows[_CONNECTION] -= size
                windows[_CALL] -= size
            else:
                self._read_frame()
        while not (self._inbox or self._has_ended):
            self._read_frame()
        return self._inbox.popleft() if self._inbox else None

    def close(self) -> None:
        self._file.close()
        self._socket.close()

    def _send(self, kind: int, flags: int, stream_id: int, payload: bytes, prefix: bytes = b"") -> None:
        header = _FRAME_HEADER.pack(len(payload) << 8 | kind, flags, stream_id)
        with suppress(ConnectionError):  # the next read finds out why the referee closed the connection
            self._socket.sendall(prefix + header + payload, _SEND_FLAGS)

    def _read(self, size: int) -> bytes:
        try:
            data = self._file.read(size)
        except ConnectionError:
            data = b""
        if len(data) < size:
            raise StreamError("the connection was closed")
        return data

    def _read_frame(self) -> None:
        """Read one frame and act on it. The referee sends neither padding nor priorities."""
        length_and_kind, flags, stream_id = _FRAME_HEADER.unpack(self._read(_FRAME_HEADER.size))
        kind, payload = length_and_kind & 0xFF, self._read(length_and_kind >> 8)
        if kind == _DATA:
            self._inbox += self._reader.add(payload)
            self._bytes_received += len(payload)
            if self._bytes_received > _RECEIVE_WINDOW // 2:
                for each in (_CONNECTION, _CALL):
                    self._send(_WINDOW_UPDATE, 0, each, self._bytes_received.to_bytes(4))
                self._bytes_received = 0
        elif kind == _WINDOW_UPDATE:
            self._windows[stream_id] += int.from_bytes(payload)
        elif kind == _SETTINGS and not flags & _ACK:
            window = dict(_SETTING.iter_unpack(payload)).get(_INITIAL_WINDOW_SIZE, self._initial_window)
            self._windows[_CALL] += window - self._initial_window
            self._initial_window = window
            self._send(_SETTINGS, _ACK, _CONNECTION, b"")
        elif kind == _PING and not flags & _ACK:
            self._send(_PING, _ACK, _CONNECTION, payload)
        elif kind in (_HEADERS, _CONTINUATION):
            if kind == _HEADERS:
                self._header_blocks.append(b"")
                self._is_last_block = bool(flags & _END_STREAM)
            self._header_blocks[-1] += payload
            if self._is_last_block and flags & _END_HEADERS:
                self._has_ended = True
                _check_status(self._header_blocks)
        elif kind == _RST_STREAM:
            raise StreamError("the call was cancelled")


def _check_status(header_blocks: list[bytes]) -> None:
    """Raise `StreamError` unless the call ended well. The last block may refer to the earlier ones."""
    if header_blocks[-1] == _ENDED_WELL:
        return
    import hpack  # here, because that takes a fifth as long as a bot's whole start

    decoder = hpack.Decoder()
    headers = {str(name): str(value) for block in header_blocks for name, value in decoder.decode(block)}
    if (status := headers.get("grpc-status")) != str(Status.OK.value):
        from urllib.parse import unquote

        raise StreamError(unquote(headers.get("grpc-message") or f"status {status}"))


def _connect(address: str) -> socket.socket:
    if sys.platform == "win32" or not address.startswith("unix:"):
        host, _, port = address.rpartition("/")[2].rpartition(":")
        referee = socket.create_connection((host.strip("[]"), int(port)))
        referee.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return referee
    referee = socket.socket(socket.AF_UNIX)
    try:
        referee.connect(address.removeprefix("unix:").removeprefix("//"))
    except OSError:
        referee.close()
        raise
    return referee
