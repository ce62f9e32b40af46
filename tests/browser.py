"""Start the system's Chromium, and open pages on which any error fails the test."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.commands import require

PATIENCE = 120_000
"""Milliseconds. Tests wait for conditions, so this matters only when one fails."""


@contextmanager
def open_browser():
    require(chromium := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        ) as browser,
    ):
        yield browser


@contextmanager
def checked_page(browser, **options):
    """Yield a page. A script error, a refusal by the policy or a request to another host fails the test."""
    defaults = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
    problems, requests = [], []
    expect.set_options(timeout=PATIENCE)
    with browser.new_context(**defaults | options) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        context.on(
            "console", lambda message: "Security Policy" in message.text and problems.append(message.text)
        )
        context.on("request", lambda request: requests.append(request.url))
        yield context.new_page()
    assert not problems, problems
    assert requests and all(url.startswith(("http://127.0.0.1:", "file:", "data:")) for url in requests)
