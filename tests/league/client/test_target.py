"""When a league's traffic is encrypted."""

import shutil
import ssl
import subprocess

import httpx
import pytest

from handfoot_harness.errors import HandfootError, UsageError
from handfoot_harness.league.client.connection import LeagueClient
from handfoot_harness.league.client.target import GrpcTarget
from handfoot_harness.machine.address import Address
from tests.commands import require
from tests.league.leagues import ServedLeague


@pytest.mark.parametrize(
    ("written", "address", "tls"),
    [
        ("127.0.0.1:1", "127.0.0.1:1", False),
        ("[::1]:1", "[::1]:1", False),
        ("localhost", "localhost:7460", False),
        ("grpcs://localhost:1/", "localhost:1", True),
        (" league.example.org:1 ", "league.example.org:1", True),
        ("127.0.0.1.example.org:1", "127.0.0.1.example.org:1", True),
        ("grpc://192.0.2.1:1", "192.0.2.1:1", False),
        ("HTTP://league.example.org:1/", "league.example.org:1", True),
        ("http://localhost:1", "localhost:1", False),
    ],
)
def test_a_token_leaves_the_machine_in_the_clear_only_if_the_address_says_so(written, address, tls):
    route = GrpcTarget.parse(written)
    assert (str(route.address), route.tls) == (address, tls)
    assert GrpcTarget.parse(route.address.for_members(tls=tls)) == route


def test_a_certificate_is_never_ignored(handfoot):
    refusal = handfoot("standings", "--league", "grpc://127.0.0.1:1", "--ca", "cert.pem", status=2).stderr
    assert "grpc:// turns TLS off" in refusal


@pytest.mark.parametrize("written", ["", ":1", "host:65536", "host:port", "a b:1", "host:1/path", "7460"])
def test_an_address_to_listen_on_needs_a_host_and_a_port(written):
    with pytest.raises(UsageError, match="--web needs HOST:PORT"):
        Address.parse(written, "--web")


@pytest.mark.parametrize("flag", ["--listen", "--web"])
def test_listening_beyond_loopback_takes_tls_or_a_flag(handfoot, flag):
    assert "--insecure" in ServedLeague(handfoot).organise("serve", flag, "0.0.0.0:0", status=2).stderr


def test_with_a_certificate_the_api_and_the_pages_speak_only_tls(handfoot):
    require(shutil.which("openssl"), "openssl")
    club = ServedLeague(handfoot, tls_certificate='"cert.pem"', tls_key='"key.pem"')
    assert "cannot be used for TLS: No such file" in club.organise("serve", status=2).stderr
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=league"
    files = "-keyout key.pem -out cert.pem -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{make} {files}".split(), cwd=club.folder, check=True, capture_output=True)
    certificate = club.folder / "cert.pem"
    club.serve()

    plain = club.address.removeprefix("grpcs://")
    assert handfoot.json("standings", "--league", f"http://{plain}", "--ca", certificate)["standings"]
    for address, cure in ((club.address, "name it with --ca"), (plain, "write grpcs://")):
        with LeagueClient(GrpcTarget.parse(address)) as client, pytest.raises(HandfootError, match=cure):
            client.standings()

    with (
        LeagueClient(GrpcTarget.parse(club.url, certificate)) as client,
        pytest.raises(HandfootError, match=f"its other one: {club.address}"),
    ):
        client.standings()

    trust = ssl.create_default_context(cafile=certificate)
    with httpx.Client(base_url=club.url, verify=trust, trust_env=False, timeout=120) as browser:
        assert club.address in browser.get("/join").text
        cookie = browser.post("/sign-in", data={"token": club.invite("ada")}).headers["set-cookie"]
        assert {"secure", "httponly", "samesite=lax"} <= set(cookie.lower().split("; "))
        with pytest.raises(httpx.TransportError):
            browser.get(club.url.replace("https", "http"))
    assert (club.stop(), "Traceback" in club.stderr) == (0, False)
