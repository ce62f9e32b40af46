"""Whatever one connection does, it is cleaned up, and the others go on."""

import socket

import httpx
import psutil
import pytest
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from handfoot_harness.machine.address import Address
from handfoot_harness.web import RunSource, Site, serve_site
from handfoot_harness.web.server import connection
from handfoot_harness.web.server import serving as server
from tests.commands import wait_until
from tests.web.sites import serving
from tests.web.wire import connect, read_to_end

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")

GET = b"GET /scheme HTTP/1.1\r\nHost: localhost\r\n\r\n"
LARGE = bytes(range(251)) * 2000


class Download:
    """An endless response that counts the pieces that were asked of it."""

    pieces, has_ended = 0, False

    async def __call__(self, scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})
        try:
            while True:
                self.pieces += 1
                await send({"type": "http.response.body", "body": bytes(2**14), "more_body": True})
        finally:
            self.has_ended = True


async def echo(request):
    return Response(await request.body())


async def failing():
    yield b"half"
    raise RuntimeError("a bug")


@pytest.fixture
def download():
    return Download()


@pytest.fixture
def site(run, download):
    routes = [
        Route("/download", download),
        Route("/large", lambda _: Response(LARGE)),
        Route("/failing", lambda _: StreamingResponse(failing())),
        Route("/echo", echo, methods=["POST"]),
        Route("/scheme", lambda request: PlainTextResponse(request.url.scheme)),
    ]
    return lambda: serving(RunSource(run), with_hub=True, routes=routes)


def accepted_sockets(url):
    port = httpx.URL(url).port
    return [each for each in psutil.Process().net_connections() if each.raddr and each.laddr.port == port]


def test_one_connection_serves_several_requests_and_a_head_has_no_body(site):
    unread = b"POST /nowhere HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4\r\n\r\nlost"
    with site() as served, connect(served.url) as raw:
        raw.sendall(unread + GET.replace(b"GET", b"HEAD") + GET[:-2] + b"Connection: close\r\n\r\n")
        _, missing, head, whole = read_to_end(raw).split(b"HTTP/1.1 ")
    assert missing.startswith(b"404") and head.endswith(b"\r\n\r\n") and whole.endswith(b"\r\n\r\nhttp")


def test_a_client_that_waits_for_permission_to_send_its_body_gets_it(site):
    with site() as served, connect(served.url) as raw:
        raw.sendall(b"POST /echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4\r\n")
        raw.sendall(b"Expect: 100-continue\r\nConnection: close\r\n\r\n")
        assert raw.recv(100).startswith(b"HTTP/1.1 100")
        raw.sendall(b"body")
        assert read_to_end(raw).endswith(b"\r\n\r\nbody")


def test_an_offer_of_http2_is_answered_in_http1(site):
    with site() as served, connect(served.url) as raw:
        raw.sendall(GET[:-2] + b"Connection: Upgrade, close\r\nUpgrade: h2c\r\n\r\n")
        assert read_to_end(raw).startswith(b"HTTP/1.1 200")


def test_a_malformed_request_ends_only_its_connection(site):
    with site() as served, connect(served.url) as other, connect(served.url) as raw:
        raw.sendall(GET.replace(b"scheme", b"\xff"))
        assert read_to_end(raw).startswith(b"HTTP/1.1 400")
        other.sendall(GET)
        assert other.recv(100).startswith(b"HTTP/1.1 200")


def test_a_websocket_that_sends_too_early_is_refused_and_not_logged(site, caplog):
    upgrade = b"Connection: upgrade\r\nUpgrade: websocket\r\n"
    upgrade += b"Sec-WebSocket-Key: a2V5\r\nSec-WebSocket-Version: 13\r\n\r\n"
    with site() as served, connect(served.url) as raw:
        raw.sendall(GET[:-2] + upgrade + b"too early")
        raw.shutdown(socket.SHUT_WR)
        assert not read_to_end(raw).startswith(b"HTTP/1.1 101")
    assert not caplog.records


def test_an_upload_that_is_refused_unread_gets_its_answer_and_leaves_no_socket(site):
    with site() as served, httpx.Client(base_url=served.url, trust_env=False, timeout=60) as client:
        assert {client.post("/nowhere", content=bytes(2**23)).status_code for _ in range(5)} == {404}
        client.close()
        wait_until(lambda: not accepted_sockets(served.url))


def test_a_download_waits_for_its_client_and_is_dropped_if_it_never_reads(site, download, monkeypatch):
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.5)
    with site() as served, connect(served.url) as raw:
        raw.sendall(GET.replace(b"scheme", b"download"))
        wait_until(lambda: download.has_ended)
        assert download.pieces < 1000  # the kernel's buffers take a few MiB


def test_a_download_ends_when_its_client_leaves(site, download, caplog):
    with site() as served:
        with connect(served.url) as raw:
            raw.sendall(GET.replace(b"scheme", b"download"))
            wait_until(lambda: download.pieces)
        wait_until(lambda: download.has_ended and not accepted_sockets(served.url))
    assert not caplog.records


def test_a_large_answer_arrives_whole_and_a_failed_one_is_seen_to_fail(site):
    with site() as served, httpx.Client(trust_env=False, timeout=60) as client:
        assert client.get(f"{served.url}/large").content == LARGE
        with pytest.raises(httpx.RemoteProtocolError):
            client.get(f"{served.url}/failing")


def test_a_client_that_closes_its_sending_side_still_gets_the_answer(site):
    with site() as served, connect(served.url) as raw:
        raw.sendall(GET)
        raw.shutdown(socket.SHUT_WR)
        assert read_to_end(raw).endswith(b"\r\n\r\nhttp")


def test_past_the_limit_a_connection_waits_until_a_silent_one_is_dropped(site, monkeypatch):
    monkeypatch.setattr(server, "connection_limit", lambda: 1)
    monkeypatch.setattr(connection, "IDLE_SECONDS", 0.3)
    monkeypatch.setattr(connection, "_LINGER_SILENCE_SECONDS", 0)
    with site() as served, connect(served.url) as silent, connect(served.url) as waiting:
        silent.sendall(GET[:20])
        waiting.sendall(GET)
        assert waiting.recv(100).startswith(b"HTTP/1.1 200")
        silent.setblocking(False)
        assert silent.recv(100) == b""


async def test_an_ipv6_listener_takes_ipv4_too(run):
    """IPv4's loopback address, written as IPv6, stands in for [::], which other machines could reach."""
    if not socket.has_dualstack_ipv6():
        pytest.skip("this machine has no IPv6")
    async with (
        serve_site(Site(RunSource(run)), Address("[::ffff:127.0.0.1]", 0)) as url,
        httpx.AsyncClient(trust_env=False, timeout=60) as client,
    ):
        assert (await client.get(f"http://127.0.0.1:{httpx.URL(url).port}/games")).is_success
