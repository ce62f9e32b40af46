"""A league behind nginx, with the configuration from the docs: TLS, a sub-path, live tables and gRPC."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import require, wait_until
from tests.league.leagues import ServedLeague, bot, zipped

DOCS = Path(__file__).parents[3] / "docs" / "hosting.md"
BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx_in_front_of(club, folder):
    require(nginx := shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin"), "nginx")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *certificate.split(), "-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    server = re.search(r"```nginx\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    for written, used in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/league": str(folder),
        "http://127.0.0.1:7461": club.url,
        "127.0.0.1:7460": club.address,
    }.items():
        assert written in server
        server = server.replace(written, used)
    paths = "".join(f"{name}_temp_path {folder}/{name};" for name in BUFFERS)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log off; {paths}{server}}}"
    )
    with subprocess.Popen([nginx, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port))
            assert process.poll() is None
            yield f"127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_member_can_do_everything_through_nginx_under_a_sub_path(handfoot):
    require(chromium := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    club = ServedLeague(handfoot, base_path='"/canasta/"', games_per_pairing=1000, remote_bots="true").serve(
        "--trust-bots"
    )
    token, problems = club.invite("ada"), []
    files = {"bot.toml": 'run = ["python", "main.py"]', "main.py": bot("__import__('time').sleep(0.02)")}
    upload = {"name": "cat.zip", "mimeType": "", "buffer": zipped(files | {"data": os.urandom(2**21)})}
    with (
        nginx_in_front_of(club, handfoot.folder) as address,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        site = f"https://{address}/canasta/"
        page = browser.new_page(ignore_https_errors=True)
        page.set_default_timeout(240_000)
        page.on("pageerror", problems.append)
        page.on("response", lambda answer: answer.status >= 400 and problems.append(answer.url))
        page.on("request", lambda sent: sent.url.startswith(site[:-1]) or problems.append(sent.url))
        page.goto(site[:-1])
        page.get_by_role("link", name="Submit").click()
        page.get_by_label("Your token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("One .py file").set_input_files(upload)
        assert [(each["path"], each["secure"]) for each in page.context.cookies()] == [("/canasta", True)]
        page.get_by_role("button", name="Submit").click()
        page.get_by_role("link", name="See it play").click()

        page.goto(site)
        count = page.locator("[data-live=status]")
        expect(count).not_to_have_text(count.text_content(), timeout=240_000)  # it changes without a reload
        page.get_by_role("link", name="Watch a game").click()
        expect(page.locator("#card-table")).to_be_visible(timeout=240_000)
        for path in ("games", "games/1", "cross", "finals", "join", "rules", "bots/cat", "bots/cat/logs"):
            page.goto(site + path)
            links = page.locator("a[href]").evaluate_all("links => links.map((link) => link.href)")
            assert [link for link in links if not link.startswith(site)] == []

        handfoot.write("cat.py", bot())
        flags = ("--league", address, "--ca", "fullchain.pem", "--token", token)
        assert "version 2" in handfoot("submit", "cat.py", *flags).stdout
        assert handfoot.json("challenge", "greedy", "--bot", "cat.py", "--games", 2, *flags)["games"] == 2
        assert handfoot.start("connect", "cat.py", *flags).stdout.readline().startswith("Game ")
    assert problems == []
