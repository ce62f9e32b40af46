"""The pages over plain HTTP."""

import shutil
import socket
import ssl
import subprocess
from dataclasses import replace

import httpx
import pytest
import trio
import trio.testing
from jinja2 import DictLoader
from starlette.routing import Route

from handfoot_harness.errors import UsageError
from handfoot_harness.frames import SPECTATOR
from handfoot_harness.machine.address import Address
from handfoot_harness.web import Link, RunSource, Site, Tls, serve_site
from handfoot_harness.web.server import connection
from handfoot_harness.web.server.events import EventStream
from tests.commands import require
from tests.live.games import NOTE
from tests.web.sites import serving


def client_of(served, verify=False):
    return httpx.Client(base_url=served.url, timeout=120, trust_env=False, verify=verify)


@pytest.fixture(scope="module")
def client(run):
    with serving(RunSource(run), only_localhost=True) as served, client_of(served) as client:
        yield client


def shown_seats(frames):
    return {
        seat
        for frame in frames
        for seat in range(4)
        if frame.get(f"seat{seat}", {}).get("hand", "").strip("?")
    }


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/", 200),
        ("/static/replay_page.js", 200),
        ("/games?bot=%00%ff", 200),
        ("/games?result=maybe", 400),
        ("/games?before=" + "9" * 5000, 400),
        ("/games/99/frames", 404),
        ("/games/-1", 404),
        ("/games/%C2%B2", 404),
        ("/games/1/frames?seat=x", 400),
        ("/games/1?seat=x", 400),
        ("/live?seat=4", 400),
        ("/rules", 200),
        ("/live/events?game=1e9", 400),
        ("/static/%2e%2e/site.py", 404),
    ],
    ids=lambda value: str(value)[:30],
)
def test_every_answer_has_its_status_and_the_strict_policy(client, path, status):
    response = client.get(path)
    policy = response.headers["content-security-policy"]
    assert response.status_code == status
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy


def test_a_private_server_refuses_other_host_names(client):
    hosts = ["localhost:1", "[::1]:1", "pages.invalid", "127.0.0.1.pages.invalid"]
    assert [client.get("/", headers={"host": host}).status_code for host in hosts] == [200, 200, 421, 421]


def test_one_seats_view_sends_no_other_hand(client):
    assert shown_seats(client.get("/games/1/frames").json()) == {0, 1, 2, 3}
    response = client.get("/games/1/frames?seat=3")
    assert shown_seats(response.json()) == {3} and NOTE not in response.text


def test_asking_for_a_seat_cannot_widen_what_the_source_allows(run):
    class Withholding(RunSource):
        def replay(self, number, request):
            return replace(super().replay(number, request), viewpoint=SPECTATOR)

    with serving(Withholding(run)) as served, client_of(served) as client:
        for query in ("", "?seat=0"):
            response = client.get(f"/games/1/frames{query}")
            assert not shown_seats(response.json()) and NOTE not in response.text


def test_a_site_takes_links_and_templates_of_its_own(run):
    own = DictLoader({"home.html": '{% extends "web/home.html" %}{% block title %}Welcome{% endblock %}'})
    with serving(RunSource(run), links=[Link("Join", "/join")], templates=own) as served:
        page = client_of(served).get("/").text
    assert "Welcome" in page and '<a href="/join">Join</a>' in page and "Standings" in page


def test_a_browser_that_has_stopped_reading_cannot_keep_the_server_from_stopping(run, monkeypatch):
    async def flood(emit):
        await emit("flood", "x" * 2**25)

    routes = [Route("/flood", lambda _: EventStream(flood))]
    monkeypatch.setattr(connection, "STALL_SECONDS", 3600)  # so that only stopping can end it
    with socket.socket() as browser, serving(RunSource(run), with_hub=True, routes=routes) as served:
        browser.connect(("127.0.0.1", httpx.URL(served.url).port))
        browser.sendall(b"GET /flood HTTP/1.1\r\nHost: localhost\r\n\r\n")
        while b"xxxx" not in (data := browser.recv(4096)):
            assert data


async def test_cancelling_from_outside_stops_the_server_cleanly(run):
    with trio.CancelScope() as scope:
        async with serve_site(Site(RunSource(run)), Address("127.0.0.1", 0)) as url:
            scope.cancel()
            with trio.CancelScope(shield=True):  # a league takes a while to stop its bots
                await trio.testing.wait_all_tasks_blocked()
            await trio.sleep_forever()
    assert scope.cancelled_caught
    socket.create_server(("127.0.0.1", httpx.URL(url).port)).close()


async def test_an_address_that_is_taken_gets_its_cause(run):
    site = Site(RunSource(run))
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="in use"):
        async with serve_site(site, Address(*taken.getsockname())):
            pass


def test_the_pages_are_served_over_tls(run, tmp_path):
    require(shutil.which("openssl"), "openssl")
    tls = Tls(tmp_path / "certificate.pem", tmp_path / "key.pem")
    make = "req -x509 -newkey ed25519 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *make.split(), "-out", tls.certificate, "-keyout", tls.key], check=True)
    with serving(RunSource(run), with_hub=True, tls=tls) as served:
        trusting = ssl.create_default_context(cafile=tls.certificate)
        assert served.url.startswith("https:") and client_of(served, trusting).get("/games").is_success
    with pytest.raises(UsageError, match="not a matching pair"):
        Tls(tls.key, tls.certificate).check()


@pytest.mark.parametrize("flags", [(), ("--listen", "127.0.0.1:0")])
def test_only_the_printed_address_shows_a_run(handfoot, run, flags):
    url = handfoot.start("watch", run, "--web", *flags).stdout.readline().strip()
    port, _, secret = url.rpartition("/")
    with httpx.Client(trust_env=False, timeout=120, follow_redirects=True) as client:
        for path in ("", "/games", "/games/1/frames"):
            assert client.get(url + path).is_success
            for guess in (port, url[:-1], f"{url}0", f"{port}/é"):
                refusal = client.get(guess + path)
                assert refusal.status_code == 404 and secret not in refusal.text


def test_a_game_beyond_the_end_of_a_run_is_not_promised(url):
    assert httpx.get(f"{url}/games/12", trust_env=False).is_success
    answer = httpx.get(f"{url}/games/13", trust_env=False)
    assert answer.status_code == 404 and "Its last is game 12" in answer.text
