"""Run a command in a network namespace of its own, whose port 7460 leads to a Unix socket.

Usage: unshare -rn python far_side.py SOCKET COMMAND...
"""

import fcntl
import os
import socket
import struct
import sys
import threading
from contextlib import suppress

SET_FLAGS, UP = 0x8914, 1


def copy(source, destination):
    with suppress(OSError):
        while data := source.recv(2**16):
            destination.sendall(data)
    with suppress(OSError):
        destination.shutdown(socket.SHUT_RDWR)


if __name__ == "__main__":
    fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sh22x", b"lo", UP))
    listener, command = socket.create_server(("127.0.0.1", 7460)), os.getpid()
    if os.fork():
        os.execv(sys.argv[2], sys.argv[2:])
    os.closerange(0, 3)
    listener.settimeout(0.5)
    while os.getppid() == command:
        with suppress(OSError):
            near, far = listener.accept()[0], socket.socket(socket.AF_UNIX)
            far.connect(sys.argv[1])
            for ends in (near, far), (far, near):
                threading.Thread(target=copy, args=ends, daemon=True).start()
