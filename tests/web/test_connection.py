"""Whatever one connection does, it is cleaned up, and the others go on."""

import socket

import h2.events
import httpx
import psutil
import pytest
from h2.settings import SettingCodes
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from handfoot_harness.address import Address
from handfoot_harness.web import RunSource, Site, connection, serve_site, server
from tests.commands import wait_until
from tests.web.sites import serving
from tests.web.wire import Http2Client, connect, read_to_end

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
        Route("/scheme", lambda request: PlainTextResponse(request.url.scheme)),
    ]
    return lambda: serving(RunSource(run), with_hub=True, routes=routes)


def accepted_sockets(url):
    port = httpx.URL(url).port
    return [each for each in psutil.Process().net_connections() if each.raddr and each.laddr.port == port]


def test_data_that_follows_the_answer_is_discarded(site):
    with site() as served, connect(served.url) as raw:
        client = Http2Client(raw)
        stream = client.request("POST", "/nowhere", end=False)
        client.until(h2.events.StreamEnded, stream)
        client.h2.send_data(stream, b"late")
        assert (client.status(stream), client.status(client.request("GET", "/scheme"))) == (404, 200)


def test_an_exception_in_the_protocol_ends_only_its_connection(site):
    with site() as served, connect(served.url) as other, connect(served.url) as raw:
        Http2Client(raw).request("GET", b"/\xff")  # Hypercorn cannot decode this path
        read_to_end(raw)
        other.sendall(GET)
        assert other.recv(100).startswith(b"HTTP/1.1 200")


def test_a_websocket_that_sends_too_early_is_refused_and_not_logged(site, caplog):
    upgrade = b"Connection: upgrade\r\nUpgrade: websocket\r\n"
    upgrade += b"Sec-WebSocket-Key: a2V5\r\nSec-WebSocket-Version: 13\r\n\r\n"
    with site() as served, connect(served.url) as raw:
        raw.sendall(GET[:-2] + upgrade + b"too early")
        assert not read_to_end(raw).startswith(b"HTTP/1.1 101")
    assert not caplog.records


def test_an_upload_that_is_refused_unread_gets_its_answer_and_leaves_no_socket(site):
    with site() as served, httpx.Client(base_url=served.url, trust_env=False, timeout=60) as client:
        assert {client.post("/nowhere", content=bytes(2**23)).status_code for _ in range(5)} == {404}
        client.close()
        wait_until(lambda: not accepted_sockets(served.url))


def test_a_download_waits_for_an_http2_client_and_is_dropped_if_it_never_reads(site, download, monkeypatch):
    monkeypatch.setattr(connection, "STALL_SECONDS", 0.5)
    with site() as served, connect(served.url) as raw:
        client = Http2Client(raw)
        client.until(h2.events.StreamReset, client.request("GET", "/download"))
        assert download.has_ended and download.pieces <= 5  # the window takes four


@pytest.mark.parametrize("version", ["1.1", "2"])
def test_a_download_ends_when_its_client_leaves(site, download, version):
    with site() as served:
        with connect(served.url) as raw:
            if version == "2":
                Http2Client(raw).request("GET", "/download")
            else:
                raw.sendall(GET.replace(b"scheme", b"download"))
            wait_until(lambda: download.pieces)
        wait_until(lambda: download.has_ended and not accepted_sockets(served.url))


@pytest.mark.parametrize("http1", [True, False])
def test_a_large_answer_arrives_whole_and_a_failed_one_is_seen_to_fail(site, http1):
    with site() as served, httpx.Client(http1=http1, http2=not http1, trust_env=False, timeout=60) as client:
        assert client.get(f"{served.url}/large").content == LARGE
        with pytest.raises(httpx.RemoteProtocolError):
            client.get(f"{served.url}/failing")


def test_one_stalled_http2_stream_does_not_hold_up_another(site):
    with site() as served, connect(served.url) as raw:
        client = Http2Client(raw)
        client.h2.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: 100})
        client.request("GET", "/download")
        assert client.until(h2.events.DataReceived, client.request("GET", "/scheme")).data == b"http"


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
