"""A member's way through the pages, in Chromium."""

import shutil
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.commands import require, wait_until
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


@pytest.mark.slow
def test_back_shows_no_page_of_a_member_who_has_signed_out(handfoot):
    require(chromium := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    club = ServedLeague(handfoot, games_per_pairing=0).serve("--trust-bots")
    as_people_run_it = {"executable_path": chromium, "ignore_default_args": ["--disable-back-forward-cache"]}
    with sync_playwright() as playwright, playwright.chromium.launch(**as_people_run_it) as browser:
        page = browser.new_page(base_url=club.url)
        page.set_default_timeout(120_000)
        page.goto("/submit")
        page.get_by_label("Your token").fill(club.invite("Lovelace"))
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("main")).to_contain_text("Lovelace")
        page.wait_for_load_state()
        page.evaluate(
            "addEventListener('pageshow', () => (sessionStorage.restored = document.body.innerText))"
        )
        page.goto("/join")
        page.goto("/submit")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Your token")).to_be_visible()

        # Playwright loses track of a page that comes from that cache, so ask the browser itself.
        tab = page.context.new_cdp_session(page)

        def value_of(expression):
            with suppress(Error):  # between two pages
                return tab.send("Runtime.evaluate", {"expression": expression})["result"].get("value")

        value_of("history.go(-3)")
        wait_until(lambda: value_of("'restored' in sessionStorage"))
        assert "Lovelace" not in value_of("sessionStorage.restored")
        wait_until(lambda: value_of("document.body?.innerText.includes('Your token')"))
