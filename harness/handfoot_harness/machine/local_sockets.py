"""Listen and connect within this machine: on a Unix socket where there are any, or else on loopback.

An address is written as gRPC writes it: `unix://PATH` or `127.0.0.1:PORT`. Any local user can connect to a
port, so whoever listens must ask for a secret.
"""

import socket
from pathlib import Path

from handfoot_harness.machine import system


def listen(path: Path | None, backlog: int | None = None) -> tuple[socket.socket, str]:
    """Return a listener and its address. It is at `path` if that is given and possible, or on a free port."""
    if path and system.UNIX_FAMILY:
        return socket.create_server(str(path), family=system.UNIX_FAMILY, backlog=backlog), f"unix://{path}"
    listener = socket.create_server(("127.0.0.1", 0), backlog=backlog)
    return listener, f"127.0.0.1:{listener.getsockname()[1]}"


def connect(address: str) -> socket.socket:
    """Connect to an address from `listen`."""
    host, _, place = address.partition(":")
    if host != "unix":
        return without_delay(socket.create_connection((host, int(place))))
    connection = socket.socket(system.UNIX_FAMILY)
    connection.connect(place.removeprefix("//"))
    return connection


def without_delay(connection: socket.socket) -> socket.socket:
    """Make a connection send small messages at once, and return it."""
    if connection.family == socket.AF_INET:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return connection
