"""Serve a run's watchers where only the run's user can reach them, and find that place through its folder.

That is a Unix socket in a private folder. On Windows it is a loopback port, with a token.
"""

import errno
import os
import secrets
import socket
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final, NamedTuple

import trio

from handfoot_harness.live.feed_codec import SERVICE
from handfoot_harness.live.service import REQUEST_LIMIT
from handfoot_harness.machine import system
from handfoot_harness.machine.resources import connection_limit
from handfoot_harness.machine.scratch import make_socket_folder
from handfoot_harness.rpc.call import Call, Handler
from handfoot_harness.rpc.clock import RefereeClock
from handfoot_harness.rpc.local_connection import Limits
from handfoot_harness.rpc.local_server import LocalServer
from handfoot_protocol.framing import Status

ADDRESS_FILE: Final = "watch.address"
_SOCKET_NAME: Final = "watch"


class WatchAddress(NamedTuple):
    target: str
    token: str = ""


@contextmanager
def open_watch_server(folder: Path, methods: Mapping[str, Handler], nursery: trio.Nursery) -> Iterator[None]:
    """Start a server in `nursery`, and keep its address in the run's folder until the block ends."""
    _remove_address(folder)
    # Bots know the path of their own socket, so this one goes into another folder.
    path = make_socket_folder() / _SOCKET_NAME if system.UNIX_FAMILY else None
    try:
        token = secrets.token_hex(16)
        if not path:
            methods = {name: _with_token(token, method) for name, method in methods.items()}
        limits = Limits(connections=connection_limit(), streams=1000, message_bytes=REQUEST_LIMIT)
        target = LocalServer(SERVICE, methods, limits, RefereeClock(), nursery).listen(path)
        with suppress(OSError):  # without the file, watchers still get the standings
            descriptor, draft = tempfile.mkstemp(dir=folder, prefix=f".{ADDRESS_FILE}.")
            with open(descriptor, "w") as file:
                print(path or f"{target} {token}", file=file)
            os.replace(draft, folder / ADDRESS_FILE)
        yield
    finally:
        if path:
            _remove_socket(path)
        _remove_address(folder)


def _with_token(token: str, method: Handler) -> Handler:
    async def check(call: Call) -> None:
        given = str(call.metadata.get("authorization"))
        if secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
            await method(call)
        else:
            call.finish(Status.UNAUTHENTICATED, f"send the token from the run's {ADDRESS_FILE}")

    return check


def find_address(folder: Path) -> WatchAddress | None:
    """Return where the run in this folder can be watched, or None."""
    if system.UNIX_FAMILY:
        return WatchAddress(f"unix://{path}") if (path := find_socket(folder)) else None
    with suppress(OSError, ValueError), (folder / ADDRESS_FILE).open() as file:
        port, token = file.readline(200).removeprefix("127.0.0.1:").split()
        return WatchAddress(f"127.0.0.1:{int(port)}", token)
    return None


def find_socket(folder: Path) -> Path | None:
    """Return the path of the run's socket, or None.

    The socket must be in a private folder of the run's user, because anyone could reuse the path of a run
    that was killed.
    """
    with suppress(OSError, ValueError), (folder / ADDRESS_FILE).open() as file:
        path = Path(file.readline(200).strip())
        around = path.parent.lstat()
        is_private = around.st_uid == os.fstat(file.fileno()).st_uid and not around.st_mode & 0o077
        if is_private and path.is_absolute() and path.name == _SOCKET_NAME and path.is_socket():
            return path
    return None


def _remove_address(folder: Path) -> None:
    """Remove the address file, and any socket that a killed run left behind.

    A socket that is still served is kept, because this folder may be a copy of a live run.
    """
    if (path := find_socket(folder)) and not _is_served(path):
        _remove_socket(path)
    with suppress(OSError):
        (folder / ADDRESS_FILE).unlink()


def _is_served(path: Path) -> bool:
    with socket.socket(system.UNIX_FAMILY) as probe:
        probe.setblocking(False)
        return probe.connect_ex(str(path)) != errno.ECONNREFUSED


def _remove_socket(path: Path) -> None:
    with suppress(OSError):
        path.unlink(missing_ok=True)
        path.parent.rmdir()
