"""A member's way through the pages, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.commands import require
from tests.league.leagues import ServedLeague, bot


@pytest.mark.slow
def test_a_member_signs_in_submits_and_finds_every_page_fit_for_a_phone(handfoot):
    require(chromium := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    club = ServedLeague(handfoot, upload_mib=1).serve()
    name, errors = "a-very-long-name-for-a-bot-" + "w" * 13, []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(base_url=club.url, viewport={"width": 360, "height": 700})
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto("/")
        page.get_by_role("link", name="Submit").click()
        page.get_by_label("Your token").fill(club.invite("Ada") + " ")
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_load_state()

        chooser = page.get_by_label("One .py file")
        chooser.set_input_files({"name": "big.zip", "mimeType": "", "buffer": bytes(2**20 + 1)})
        assert "limit of 1 MiB" in chooser.evaluate("input => input.validationMessage")
        chooser.set_input_files(
            {"name": f"{name}.py", "mimeType": "", "buffer": bot("print('x' * 300)").encode()}
        )
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_role("status")).to_contain_text("accepted as version 1", timeout=240_000)
        club.until_rated(name)
        club.organise("final", "--games", 2)

        own = ["/submit", "/submit/2", f"/bots/{name}", f"/bots/{name}/logs"]
        for path in ["/", "/cross", "/join", "/games", "/finals", "/finals/1", "/finals/1/report", *own]:
            assert page.goto(path).ok
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        page.goto("/finals/1")
        page.get_by_role("link", name="1 of final 1").click()
        expect(page.locator("#card-table")).to_be_visible(timeout=120_000)
    assert errors == []
