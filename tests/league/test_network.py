"""A league's two ports as members meet them: by mistake, behind a proxy, and over a network that drops."""

import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing, contextmanager, suppress

import grpc
import psutil
import pytest
import trio

from handfoot_harness.errors import HandfootError
from handfoot_harness.league.client.connection import LeagueClient
from handfoot_harness.league.client.target import GrpcTarget
from handfoot_harness.league.pages.records import RecordRoutes
from handfoot_harness.live.client import RemoteFeed
from handfoot_harness.live.feed import UnreachableError
from handfoot_harness.machine.address import Address
from handfoot_harness.rpc import channels
from tests.commands import Handfoot, wait_until
from tests.league.leagues import ServedLeague
from tests.web.wire import connect


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with Handfoot(tmp_path_factory.mktemp("club")) as handfoot:
        club = ServedLeague(handfoot, upload_mib=1, house='["greedy", "random"]').serve("--trust-bots")
        club.token = club.invite("ada")
        yield club
        assert (club.stop(), "Traceback" in club.stderr) == (0, False)


def watch(address, on_event):
    route = GrpcTarget.parse(address)
    trio.run(RemoteFeed(address, route.connect, route.explain_unreachable).watch, on_event)


def test_a_command_sent_to_the_pages_is_told_the_right_address(club):
    club.handfoot.write("big.py", "#" * 2**21)
    for address in (club.url, club.url.removeprefix("http://")):
        refused = club.handfoot("submit", "big.py", "--league", address, "--token", club.token, status=1)
        assert f"pages. Commands need its other one: {club.address}" in refused.stderr
    with pytest.raises(HandfootError, match=club.address):
        watch(club.url, None)


@pytest.mark.parametrize(("signed_in", "status"), [(True, 413), (False, 403)])
def test_uploads_that_are_refused_unread_leave_no_socket(club, signed_in, status):
    with club.browser(club.token if signed_in else None) as browser:
        for _ in range(10):
            assert browser.post("/submit", files={"bot": ("big.py", bytes(2**22))}).status_code == status
    league, port = psutil.Process(club.server.pid), int(club.url.rpartition(":")[2])
    wait_until(lambda: not any(each.raddr and each.laddr.port == port for each in league.net_connections()))


@pytest.mark.parametrize("scheme", ["https", "http"])
@pytest.mark.parametrize("header", ["x-forwarded-proto", "origin"])
def test_behind_a_tls_proxy_the_cookie_is_secure(club, header, scheme):
    value = club.url.replace("http", scheme, 1) if header == "origin" else scheme
    with club.browser() as browser:
        answer = browser.post("/sign-in", data={"token": club.token}, headers={header: value})
    assert ("; Secure" in answer.headers["set-cookie"]) == (scheme == "https")


def test_a_browser_stores_static_files_and_no_page(club):
    with club.browser(club.token) as browser:
        for path in ("/submit", "/games/1", "/games/1/frames", "/bots/greedy/logs"):
            assert browser.get(path).headers["cache-control"] == "no-store"
        assert "no-store" not in browser.get("/static/site.css").headers["cache-control"]


@pytest.mark.parametrize("variable", ["http_proxy", "https_proxy", "grpc_proxy"])
def test_a_call_to_loopback_uses_no_proxy(club, proxy, monkeypatch, variable):
    for name, value in proxy.environment.items():
        if name == variable:
            monkeypatch.setenv(name, value)
        else:
            monkeypatch.delenv(name, raising=False)
    for host in ("127.0.0.1", "localhost"):
        with LeagueClient(GrpcTarget.parse(club.address.replace("127.0.0.1", host))) as client:
            assert client.standings().league_name
    assert not proxy.requests
    with grpc.insecure_channel(club.address) as plain, pytest.raises(grpc.RpcError):
        plain.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=60)
    assert proxy.requests, "gRPC would not have used the mock anyway"


async def test_a_stalled_download_keeps_no_snapshot_open(club):
    wait_until(lambda: len(club.games()) >= 2)
    download = RecordRoutes(league=None).download(club.folder, "all.jsonl", range(1, 100))
    async with aclosing(download.body_iterator) as lines:
        assert (await anext(lines)).startswith("{")
        with closing(sqlite3.connect(club.folder / "games.db", timeout=30)) as database:
            database.executescript("CREATE TABLE scratch (x); DROP TABLE scratch")
            is_busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    assert not is_busy


def test_a_stranger_cannot_make_the_league_unpack_or_keep_a_large_message(club):
    with GrpcTarget.parse(club.address).connect() as channel:
        watch_health = channel.unary_stream("/grpc.health.v1.Health/Watch")
        large = b"\x0a\x80\x80\x40" + b"x" * 2**20
        for compression, code in ((None, "RESOURCE_EXHAUSTED"), (grpc.Compression.Gzip, "UNIMPLEMENTED")):
            with pytest.raises(grpc.RpcError) as refusal:
                next(watch_health(large, compression=compression, timeout=60))
            assert refusal.value.code().name == code


@pytest.mark.parametrize(
    "host", ["127.1", "[::ffff:127.0.0.1]", "[::1]", "0.0.0.0", "a.localhost", "LOCALHOST."]
)
def test_every_spelling_of_loopback_is_this_machine(host):
    assert Address(host, 1).is_this_machine


@pytest.mark.parametrize("host", ["192.0.2.1", "localhost.example.org", "127.0.0.1.example.org"])
def test_other_hosts_are_not_this_machine(host):
    assert not Address(host, 1).is_this_machine


@contextmanager
def relay(target):
    """Relay one connection. Once the event is set, it drops all bytes and closes nothing."""
    is_dropping = threading.Event()

    def copy(source, destination):
        with suppress(OSError):
            while data := source.recv(2**16):
                if not is_dropping.is_set():
                    destination.sendall(data)

    def serve():
        with listener.accept()[0] as near, connect(target) as far:
            threading.Thread(target=copy, args=(far, near), daemon=True).start()
            copy(near, far)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}", is_dropping


@pytest.mark.slow
def test_watch_outlasts_a_quiet_league_and_notices_a_dropped_network(club, monkeypatch):
    async def ignore(news):
        pass

    monkeypatch.setattr(channels, "PING_SECONDS", 1)
    with relay(club.address) as (address, is_dropping):
        watching = ThreadPoolExecutor(1).submit(watch, address, ignore)
        with pytest.raises(TimeoutError):  # by default, a server hangs up at the third ping
            watching.result(8)
        is_dropping.set()
        with pytest.raises(UnreachableError, match="connection was lost"):
            watching.result(30)
