"""A new member gets a bot onto the ladder with nothing but the site and a token."""

import io
import re
import zipfile

import pytest

from handfoot_harness.starters.language import STARTERS, Language
from tests.commands import wait_until
from tests.league.leagues import ServedLeague, bot, zipped
from tests.starters.toolchains import require_toolchain

INSTRUCTIONS = "'''Run <this>:\n  pip install /srv/handfoot'''"


def submit(browser, file, content):
    """Send the form, and return the name of the bot and its page once it is accepted."""
    # Unpacking gives way to the other tests, so a starter with thousands of files can take minutes.
    sent = browser.post("/submit", data={"name": ""}, files={"bot": (file, content)}, timeout=1200)
    page = sent.headers["location"]
    text = wait_until(lambda: "refresh" not in (text := browser.get(page).text) and text, 3400)
    assert "It was accepted" in text, text
    return re.search(r'href="/bots/(.+?)@', text)[1]


def test_the_page_names_a_family_preset_and_the_flag_that_plays_it(handfoot):
    club = ServedLeague(handfoot, rules='preset = "family"', games_per_pairing=0).serve("--trust-bots")
    with club.browser() as browser:
        page = browser.get("/join").text
    assert ">family</a></dd>" in page and "handfoot match my-bot greedy --rules family<" in page


@pytest.mark.slow
def test_members_who_send_the_same_starter_get_names_of_their_own(handfoot):
    club = ServedLeague(handfoot, starters='["python"]', install_instructions=INSTRUCTIONS).serve(
        "--trust-bots"
    )
    with club.browser(club.invite("Ada Byron")) as ada, club.browser(club.invite("Зоя")) as zoya:
        page = ada.get("/join").text
        assert "Run &lt;this&gt;:\n  pip install" in page
        assert ada.get("/rules").is_success
        assert ada.get("/starters/go.zip").status_code == 404
        file, archive = re.findall(r'href="(/starters/.+?)"', page)
        assert submit(ada, "league-starter (1).py", ada.get(file).content) == "Ada-Byron"
        assert submit(zoya, "download.zip", zoya.get(archive).content) == "team-2"
        refusal = ada.post("/submit", files={"bot": ("bot.zip", b"not a zip")}).text
        assert "Nothing was submitted, and your earlier version still plays: Ada-Byron v1" in refusal


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("language", [Language.NODE, Language.JAVA])
def test_a_downloaded_starter_can_be_changed_and_builds_with_no_network(handfoot, language, share_builds):
    """Go and Rust take minutes, and are vendored by the same commands in test_starters.py."""
    require_toolchain(language)
    club = ServedLeague(handfoot, build_seconds=3000, check_time=3400)
    share_builds(language, club.league)
    club.serve()
    with club.browser(club.invite("ada")) as browser:
        assert f'href="/starters/{language}.zip"' in browser.get("/join").text
        download = browser.get(f"/starters/{language}.zip", timeout=600).raise_for_status()
        with zipfile.ZipFile(io.BytesIO(download.content)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        files[f"league-starter/{STARTERS[language].strategy}"] += b"// changed\n"
        assert submit(browser, "changed.zip", zipped(files)) == "ada"
    assert not club.until_rated("ada").faults


@pytest.mark.slow
def test_a_member_sees_their_place_in_the_queue(handfoot):
    club = ServedLeague(handfoot, checks_at_once=1, starters='["node"]').serve("--trust-bots")
    gate = handfoot.folder / "gate"
    waits = f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)\n"
    club.send(club.invite("ada"), "first.py", waits + bot())
    sent = club.send(token := club.invite("bo"), "second.py", bot()).submission
    with club.browser(token) as browser:
        assert "It is number 2 in the queue." in browser.get(f"/submit/{sent.id}").text
        assert "number 2 of 2 in the queue" in browser.get("/submit").text
        assert browser.get("/starters/league-starter.py").status_code == 404
    gate.touch()
    assert club.verdict(token, sent)[0].version == 1
