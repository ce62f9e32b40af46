"""Games in play, in Chromium: many tabs, one seat's view, and a run or a server that stops."""

import signal

import pytest
from playwright.sync_api import expect

from handfoot_harness.live.feed import Ending
from handfoot_harness.web import RunSource
from tests.commands import wait_until
from tests.live.games import NOTE, HeldMatch, table_events
from tests.web.sites import serving

pytestmark = pytest.mark.slow


def test_twenty_tabs_all_keep_up_and_further_pages_still_load(page, run):
    events = table_events(8)
    with serving(RunSource(run), with_hub=True) as served:
        served.play(events[:3])
        tabs = [page, *(page.context.new_page() for _ in range(19))]
        for tab in tabs:
            tab.goto(f"{served.url}/games/8")
            expect(tab.locator("#log a")).to_have_count(3)
        served.play(events[3:4])
        for tab in tabs:
            expect(tab.locator("#log")).to_contain_text(NOTE)
        assert page.context.new_page().goto(f"{served.url}/games").ok


def test_a_live_table_shows_one_seats_view_and_stays_paused_after_a_reload(page, run):
    with serving(RunSource(run), with_hub=True) as served:
        served.play(table_events(8)[:40])
        page.goto(f"{served.url}/live?seat=1")
        expect(page.locator("#seat")).to_have_value("1")
        expect(page.locator("#seat0 .fan .card").first).to_have_attribute("data-card", "?")
        expect(page.locator("#chart-kind")).to_have_value("score")
        page.select_option("#seat", "")
        expect(page.locator("#chart-kind")).to_have_value("chance")
        expect(page.locator("#log")).to_contain_text(NOTE)

        page.locator("#log a").nth(5).click()
        wait_until(lambda: page.evaluate("history.state?.step === 5 && !history.state.isPlaying"))
        page.reload()
        expect(page.locator("#where")).to_contain_text("step 5 of 39")
        expect(page.locator("#game-view")).not_to_have_class("game-view is-playing")


def test_a_table_outlasts_a_stopped_run_and_a_restarted_server(page, handfoot):
    match, folder = HeldMatch(handfoot), handfoot.folder / "run"
    with serving(RunSource(folder)) as served:
        page.goto(f"{served.url}/games/1")
        expect(page.locator("#log")).to_contain_text(NOTE)
        match.process.send_signal(signal.SIGINT)
        match.process.wait()
        expect(page.locator("#message")).to_contain_text("The run has stopped")
    expect(page.locator("#message")).to_contain_text("The server does not answer")

    with serving(RunSource(folder), port=int(served.url.rpartition(":")[2])):
        expect(page.locator("#message")).to_contain_text("The run has stopped")
        home = page.context.new_page()
        home.goto(served.url)
        match.release()
        handfoot("resume", "run", "--jobs", 1)
        expect(page.locator("#log")).to_contain_text("Game over")
        expect(page.locator("#message")).to_be_hidden()
        expect(home.locator("a.cover")).to_have_text(["2", "1"])
        page.goto(f"{served.url}/live")
        expect(page.locator("#message")).to_contain_text("The run has finished")


def test_a_live_table_keeps_its_step_through_a_restart_and_keeps_playing_after_a_reload(page, run):
    events = table_events(8)
    with serving(RunSource(run), with_hub=True) as served:
        served.play(events[:200])
        page.goto(f"{served.url}/games/8")
        expect(page.locator("#where")).to_contain_text(" of 200")
        page.keyboard.press("End")
        expect(page.locator("#live")).to_have_text("live")
        page.reload()
        expect(page.locator("#where")).to_contain_text("step 200 of 200")
        expect(page.locator("#live")).to_have_text("live")
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#live")).to_have_text("paused")
    with serving(RunSource(run), with_hub=True, port=int(served.url.rpartition(":")[2])) as served:
        served.play(events[:220])
        expect(page.locator("#where")).to_contain_text(" of 220")
        assert "step 199 " in page.text_content("#where")


def test_a_finished_game_on_the_live_page_is_a_replay_that_knows_of_its_run_and_moves_on(page, run):
    with serving(RunSource(run), with_hub=True) as served:
        page.goto(f"{served.url}/live?game=1")
        expect(page.locator("#live")).to_have_text("replay")
        served.end(Ending.STOPPED)
        expect(page.locator("#message")).to_contain_text("The run has stopped. This is a replay")
        served.play(table_events(8)[:5])
        page.keyboard.press("End")
        expect(page.locator("#title")).to_have_text("Game 8")
        expect(page.locator("#message")).to_be_hidden()
