"""The pages behind a reverse proxy."""

import re

import httpx
import pytest
import trio

from handfoot_harness.web import RunSource
from handfoot_harness.web.server.proxy import ProxyMiddleware
from tests.web.sites import serving


def test_under_a_sub_path_every_url_starts_with_it(run):
    with (
        serving(RunSource(run), root="/canasta") as served,
        httpx.Client(base_url=served.url, timeout=120, trust_env=False) as client,
    ):
        urls = set()
        for path in ("/", "/games", "/games/1", "/live", "/missing"):
            page = client.get(f"/canasta{path}")
            assert page.status_code == (404 if path == "/missing" else 200)
            assert client.get(path).status_code == page.status_code  # a proxy may remove the sub-path
            urls.update(re.findall(r'(?:href|src|action)="(/[^"]*)"', page.text))
        assert {"/canasta/games/1", "/canasta/static/replay_page.js"} <= urls
        assert [url for url in urls if not url.startswith("/canasta/")] == []
        assert client.get("/canasta/static/replay_page.js").is_success


@pytest.mark.parametrize(
    ("peer", "forwarded", "seen"),
    [
        ("127.0.0.1", b"192.0.2.1, 192.0.2.2", "192.0.2.2"),
        ("127.0.0.1", b"unknown", "127.0.0.1"),
        ("192.0.2.9", b"192.0.2.2", "192.0.2.9"),
    ],
)
def test_only_a_local_proxy_can_name_the_client(peer, forwarded, seen):
    clients = []

    async def app(scope, receive, send):
        clients.append(scope["client"][0])

    scope = {"type": "http", "path": "/", "client": (peer, 1), "headers": [(b"x-forwarded-for", forwarded)]}
    trio.run(ProxyMiddleware(app, ""), scope, None, None)
    assert clients == [seen]
