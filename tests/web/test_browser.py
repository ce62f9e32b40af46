"""The pages in Chromium. Any script error, refusal by the policy or outside request fails a test."""

import re
import signal

import pytest
from playwright.sync_api import expect

from handfoot_harness.frames import build_frames
from handfoot_harness.live.feed import Leaderboard
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.scoreboard import Scoreboard
from handfoot_harness.web import RunSource
from tests.commands import wait_until
from tests.live.games import NOTE, HeldMatch, table_events
from tests.web.sites import HOSTILE_NAME, HOSTILE_NOTE, serving

PLAYED = table_events(1)[-1].played


def cards(page, place):
    return "".join(page.locator(f"{place} .card").evaluate_all("all => all.map(card => card.dataset.card)"))


def expect_step(page, step):
    expect(page.locator("#where")).to_contain_text(f"step {step} of")


@pytest.mark.slow
def test_a_link_shows_the_cards_of_its_move(page, url):
    frames = list(build_frames(PLAYED))
    frame = next(each for each in frames if each.teams[0].canastas and each.pile and each.round == 1)
    page.goto(f"{url}/games/1#step={frame.step}")
    expect_step(page, frame.step)
    for number, seat in enumerate(frame.seats):
        assert set(cards(page, f"#seat{number} .hand .fan")) == set(seat.hand)
    assert sorted(cards(page, "#team0 .meld")) == sorted("".join(map(str, frame.teams[0].melds.values())))
    assert page.locator("#team0 .canasta").count() == len(frame.teams[0].canastas)
    assert cards(page, "#pile")[-1] == frame.pile[-1]
    expect(page.locator("#stock small")).to_have_text(f"Stock {frame.stock_size}")
    expect(page.locator("#totals b")).to_have_text([f"{total:,}" for total in frame.totals])

    page.select_option("#seat", "1")
    expect(page.locator("#seat0 .hand .fan .card").first).to_have_attribute("data-card", "?")
    assert set(cards(page, "#seat1 .hand .fan")) == set(frame.seats[1].hand)
    expect(page).to_have_url(f"{url}/games/1?seat=1#step={frame.step}")


@pytest.mark.parametrize("page", [{"permissions": ["clipboard-read", "clipboard-write"]}], indirect=True)
@pytest.mark.slow
def test_keys_scrubber_and_log_move_through_the_game(page, url):
    frames = list(build_frames(PLAYED))
    second_round, last = next(frame.step for frame in frames if frame.round), frames[-1].step
    second_turn = next(frame.step for frame in frames if frame.actor == 1)
    page.goto(f"{url}/games/1")
    expect_step(page, 0)
    for key, step in [
        ("ArrowLeft", 0),
        ("ArrowRight", 1),
        ("Shift+ArrowRight", second_turn),
        ("]", second_round),
        ("End", last),
        ("ArrowLeft", last - 1),
        ("Home", 0),
        ("n", 3),
    ]:
        page.keyboard.press(key)
        expect_step(page, step)
    expect(page.locator("#caption .tone-note")).to_contain_text(NOTE)

    page.keyboard.press("c")
    wait_until(lambda: page.evaluate("navigator.clipboard.readText()") == f"{url}/games/1#step=3")
    page.locator("#log a").nth(6).click()
    expect_step(page, 6)
    page.locator("#scrubber").click()
    assert abs(int(page.input_value("#scrubber")) - last / 2) <= 2
    page.locator("#scrubber").fill(str(last - 2))
    page.keyboard.press("Space")
    expect(page.locator("#caption")).to_contain_text("Game over")


@pytest.mark.slow
def test_games_are_filtered_by_bot_result_and_fault(page, url):
    page.goto(f"{url}/games")
    expect(page.locator("a.cover")).to_have_text(["3", "2", "1"])
    for choices, games in [({"bot": "bo"}, ["3", "1"]), ({"result": "won", "fault": "crash"}, ["3"])]:
        for name, value in choices.items():
            page.select_option(f"[name={name}]", value)
        page.get_by_role("button", name="Filter").click()
        expect(page.locator("a.cover")).to_have_text(games)
    page.locator("tbody tr").click()
    expect(page.locator("#title")).to_have_text("Game 3")


# Without the policy, so that only escaping keeps the text from running.
PHONE = {"viewport": {"width": 360, "height": 700}, "bypass_csp": True, "color_scheme": "dark"}


@pytest.mark.slow
@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_hostile_names_and_notes_stay_text_and_fit_a_phone(page, url):
    note = HOSTILE_NOTE.replace("\u202e", r"\u202e")
    for path, place, text in [
        ("/", ".standings", HOSTILE_NAME),
        ("/games", ".games", HOSTILE_NAME),
        ("/games/2#step=3", "#caption", note),
        ("/games/3#step=9999", "#caption", f"{HOSTILE_NAME} 1 forfeits (crash): {note}"),
    ]:
        page.goto(url + path)
        expect(page.locator(place).first).to_contain_text(text)
        assert page.locator("main img:not(.home img), main script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("pre")).to_have_text(note)


@pytest.mark.slow
def test_the_live_pages_keep_up_with_play(page, run):
    first, second = table_events(8, ("ada", HOSTILE_NAME)), table_events(9)
    with serving(RunSource(run), with_hub=True) as served, GameStore.open(run) as store:
        page.goto(served.url)
        expect(page.locator("main")).to_contain_text("No standings yet")
        served.show(Leaderboard.of(Scoreboard.read(store).results(), 6))
        served.play(first[:3])
        expect(page.locator(".standings")).to_contain_text(HOSTILE_NAME)
        expect(page.locator(".tables")).to_contain_text(HOSTILE_NAME)
        assert page.locator("main img").count() == 0

        page.get_by_role("link", name="Watch a game").click()
        expect_step(page, 2)
        served.play(first[3:4])
        expect(page.locator("#caption")).to_contain_text(NOTE)
        served.play(second[:2])
        page.get_by_role("button", name="Next game").click()
        expect(page.locator("#title")).to_have_text("Game 9")
        expect(page.locator("#log a")).to_have_count(2)
    expect(page.locator("#live")).to_be_hidden()


@pytest.mark.slow
def test_the_command_serves_a_run_from_its_first_move_to_its_result(page, handfoot):
    match = HeldMatch(handfoot)
    server = handfoot.start("watch", "run", "--web")
    url = server.stdout.readline().strip()
    page.goto(url)
    page.get_by_role("link", name=re.compile("Game 1")).click()
    expect(page.locator("#log")).to_contain_text(NOTE)
    expect(page.locator("#live")).to_have_text("live")
    expect(page.get_by_role("button", name="Next game")).to_be_visible()
    match.release()
    expect(page.locator("#log")).to_contain_text("Game over")
    page.get_by_role("link", name="Standings").click()
    expect(page.locator(".state")).to_have_text("finished")
    server.send_signal(signal.SIGINT)
    assert server.wait() == 130 and "Traceback" not in server.stderr.read()
    expect(page.locator(".offline")).to_be_visible()


def test_a_forfeit_is_announced_with_its_bot_and_its_output(page, url):
    page.goto(f"{url}/games")
    expect(page.locator(".tag.fault")).to_have_text(f"{HOSTILE_NAME}: crash")
    page.goto(f"{url}/games/3")
    expect(page.locator("#forfeit")).to_contain_text(f"{HOSTILE_NAME} 1 forfeits (crash)")
    page.get_by_role("button", name="Output").click()
    expect(page.locator("#fault-output")).to_be_visible()


@pytest.mark.slow
def test_keys_jump_to_the_turning_points_and_the_mistakes(page, url):
    [mistake, *_] = page.request.get(f"{url}/games/1/mistakes").json()["mistakes"]
    [turning_point, *_] = page.request.get(f"{url}/games/1/chances").json()["turningPoints"]
    page.goto(f"{url}/games/1")
    expect(page.locator("#log a").nth(mistake["step"])).to_contain_text(mistake["text"])
    page.keyboard.press("m")
    expect_step(page, mistake["step"])
    expect(page.locator("#caption")).to_contain_text("Better:")
    page.keyboard.press("Home")
    page.keyboard.press("t")
    expect_step(page, turning_point["step"])


@pytest.mark.slow
@pytest.mark.parametrize("page", [{"viewport": {"width": 360, "height": 640}}], indirect=True)
def test_a_phone_shows_the_review_and_a_long_mistake_leaves_the_hands_on_the_table(page, url):
    mistake = {
        "step": 5,
        "seat": 0,
        "text": "adds a nine. Better: " + "adds a king, " * 60,
        "isCostliest": True,
    }
    page.route("**/mistakes", lambda route: route.fulfill(json={"mistakes": [mistake], "aboutMistakes": "."}))
    page.goto(f"{url}/games/1#review")
    page.locator("#review a", has_text="Costliest mistake, next move").click()
    expect(page.locator("#caption")).to_contain_text("Better:")
    assert page.locator("#card-table").evaluate("table => table.scrollHeight <= table.clientHeight")


@pytest.mark.slow
def test_without_spoilers_nothing_beyond_the_furthest_step_is_shown(page, url):
    page.goto(f"{url}/games/3?spoilers=off#step=8")
    expect(page.locator("#chart-kind")).to_have_value("chance")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Home")
    expect(page.locator("#log a")).to_have_count(10)
    assert page.get_attribute("#chart .curve", "d").count("L") == 9
    assert page.get_attribute("#scrubber", "max") == "9" and page.text_content("#where").endswith("step 0")
    assert not re.search("forfeits|Game over", page.inner_text("main"))
    page.keyboard.press("s")
    expect(page.locator("#forfeit")).to_be_visible()
    page.keyboard.press("s")
    page.goto(f"{url}/games/1")  # the choice is remembered
    expect(page.locator("#log a")).to_have_count(1)


@pytest.mark.slow
def test_lists_of_games_share_the_choice_to_hide_spoilers(page, url):
    page.goto(f"{url}/games/3")
    expect(page.locator("#forfeit")).to_be_visible()
    page.keyboard.press("s")
    page.goto(f"{url}/games")
    games, results = page.locator(".games"), re.compile(r"won|lost|–")
    expect(games).not_to_contain_text(results, use_inner_text=True)
    expect(games.locator(".winner").first).to_have_css("font-weight", "400")
    page.get_by_role("button", name="Show spoilers").click()
    expect(games).to_contain_text(results, use_inner_text=True)
    page.get_by_role("link", name="3", exact=True).click()
    expect(page.locator("#forfeit")).to_be_visible()
