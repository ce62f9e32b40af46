import shutil
import socket

import pytest

from tests.commands import require


@pytest.fixture(autouse=True)
def bubblewrap():
    require(shutil.which("bwrap"), "bubblewrap")


@pytest.fixture
def listener():
    """The port of a loopback server that anything outside a sandbox can connect to."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
        yield server.getsockname()[1]
