"""A remote bot in another network namespace, over TLS and a slow link that is cut."""

import queue
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.commands import COMMAND, require, wait_until
from tests.league.leagues import ServedLeague, bot

DELAY = 0.1
FAR_SIDE = Path(__file__).with_name("far_side.py")


class SlowLink:
    """This relays a Unix socket to the league, and delays the bytes in each direction."""

    def __init__(self, path, port):
        self._listener, self._port, self._sockets = socket.socket(socket.AF_UNIX), port, []
        self._listener.bind(path)
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        while self._sockets:
            with suppress(OSError), self._sockets.pop() as each:
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        while True:
            self._sockets.append(near := self._listener.accept()[0])
            try:
                self._sockets.append(far := socket.create_connection(("127.0.0.1", self._port)))
            except OSError:
                near.close()
                continue
            for source, destination in (near, far), (far, near):
                on_the_way = queue.SimpleQueue()
                threading.Thread(target=self._take, args=(source, on_the_way), daemon=True).start()
                threading.Thread(target=self._give, args=(on_the_way, destination), daemon=True).start()

    def _take(self, source, on_the_way):
        with suppress(OSError):
            while data := source.recv(2**16):
                on_the_way.put((time.monotonic() + DELAY, data))
        on_the_way.put(None)

    def _give(self, on_the_way, destination):
        with suppress(OSError):
            for due, data in iter(on_the_way.get, None):
                time.sleep(max(due - time.monotonic(), 0))
                destination.sendall(data)
            destination.shutdown(socket.SHUT_RDWR)


@pytest.mark.slow
def test_a_cut_forfeits_one_game_and_a_restart_or_ctrl_c_none(handfoot, monkeypatch):
    require(subprocess.run(["unshare", "-rn", "true"], check=False).returncode == 0, "unshare")
    monkeypatch.chdir(handfoot.folder)  # a socket's path must be short
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *certificate.split(), "-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run(command, check=True, capture_output=True)
    tls = {"tls_certificate": '"../cert.pem"', "tls_key": '"../key.pem"'}
    club = ServedLeague(handfoot, remote_bots="true", games_per_pairing=100, **tls).serve("--trust-bots")
    port, moves = int(club.address.rpartition(":")[2]), handfoot.folder / "moves"
    link = SlowLink("link", port)
    handfoot.write("cat.py", bot(f"open({str(moves)!r}, 'a').write('.')"))
    connect = [
        "connect",
        "cat.py",
        "--league",
        "127.0.0.1:7460",
        "--ca",
        "cert.pem",
        "--token",
        club.invite("ada"),
    ]

    def until_it_has_moved():
        moves.unlink(missing_ok=True)
        wait_until(lambda: moves.exists() and moves.stat().st_size >= 3)

    far = ["unshare", "-rn", sys.executable, FAR_SIDE, "link", *COMMAND, *connect]
    with subprocess.Popen(far, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as client:
        try:
            until_it_has_moved()
            link.cut()
            assert [row.fault for row in wait_until(club.games)] == ["crash"]
            until_it_has_moved()
            assert club.stop() == 0
            club.serve("--trust-bots", listen=f"127.0.0.1:{port}")
            until_it_has_moved()
            client.send_signal(signal.SIGINT)
            printed, errors = client.communicate()
        finally:
            client.kill()
    assert (client.returncode, printed.count("Game "), errors.count("is lost")) == (0, 1, 2), errors
    assert [(row.fault, row.swapped) for row in club.games()] == [("crash", False), (None, True)]
