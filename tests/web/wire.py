"""Bare sockets, for messages that an ordinary client would not send."""

import socket


def connect(url, seconds=60):
    host, _, port = url.rpartition("/")[2].rpartition(":")
    return socket.create_connection((host, int(port)), timeout=seconds)


def read_to_end(client):
    return b"".join(iter(lambda: client.recv(2**16), b""))
