"""The card table fits every screen, in Chromium and in Firefox."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from handfoot import FAMILY, Game, Rules
from handfoot_harness.frames import build_frames
from handfoot_harness.frames.stored_games import StoredGame
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.replay.html_page import render_replay
from tests.commands import wait_until
from tests.firefox import open_firefox
from tests.live.games import table_events

pytestmark = pytest.mark.slow

SIZES = [(1280, 800), (390, 720), (360, 640), (720, 390), (640, 360)]
FRAMES = list(build_frames(table_events(1)[-1].played))
MOST_MELDS = max(FRAMES, key=lambda frame: sum(len(t.melds) + len(t.canastas) for t in frame.teams))
LARGEST_PILE = max(FRAMES, key=lambda frame: len(frame.pile))
NOTED = next(frame for frame in FRAMES if frame.note)

# Returns what is outside the window, cut off by the table's edge, or under the controls.
HIDDEN_PARTS = """(() => {
    const table = document.querySelector("#card-table").getBoundingClientRect();
    const controls = document.querySelector(".player").getBoundingClientRect();
    const inside = (a, b) =>
        a.left >= b.left && a.top >= b.top && a.right <= b.right + 1 && a.bottom <= b.bottom + 1;
    const screen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    const outside = (selector, box) => [...document.querySelectorAll(selector)]
        .filter((each) => each.checkVisibility() && !inside(each.getBoundingClientRect(), box))
        .map((each) => each.outerHTML.slice(0, 80));
    return [
        ...outside("#card-table .card, #caption .line", table),
        ...outside("#card-table, .controls > *, .tools > *", screen),
        ...(controls.top < table.bottom && controls.left < table.right ? ["controls cover the table"] : []),
    ];
})()"""


@pytest.mark.parametrize("page", [{"has_touch": True, "color_scheme": "dark"}], indirect=True)
def test_crowded_tables_fit_every_screen_and_a_tap_shows_the_whole_pile(page, url):
    for frame in (MOST_MELDS, NOTED, LARGEST_PILE):
        page.goto(f"{url}/games/1#step={frame.step}")
        expect(page.locator("#where")).to_contain_text(f"step {frame.step} of")
        for width, height in SIZES:
            page.set_viewport_size({"width": width, "height": height})
            page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
            assert page.evaluate(HIDDEN_PARTS) == [], (frame.step, width, height)
    page.locator("#pile .fan").tap()
    shown = page.locator("#inspect .laid-out").first.locator(".card")
    assert shown.evaluate_all("all => all.map(card => card.dataset.card)") == list(LARGEST_PILE.pile)


def test_a_file_of_twelve_rounds_opens_offline_with_its_scores_and_its_review(page, tmp_path):
    played = table_events(1, rules=Rules(players=2, decks=2, hand_size=5, rounds=12))[-1].played
    (file := tmp_path / "game.html").write_text(render_replay(StoredGame("run", 1, played), step=3))
    page.context.set_offline(True)
    page.goto(file.as_uri())
    expect(page.locator("#where")).to_contain_text("Round 1 of 12 · step 3")
    expect(page.locator("#chart-kind")).to_have_value("chance")
    page.select_option("#seat", "1")
    expect(page.locator("#seat0 .fan .card").first).to_have_attribute("data-card", "?")
    page.keyboard.press("End")
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page.locator("#scores table")).to_have_count(12)
    expect(page.locator("#totals b")).to_have_text(
        [f"{n:,}".replace("-", "\u2212") for n in played.record.totals]
    )
    assert page.evaluate(HIDDEN_PARTS) == []


def game_with_cards_due_beside_a_pile():
    """Nobody lays a card until seat 0 can take part of the pile, without opening and with red threes laid."""
    for seed in range(100):
        game = Game.from_seed(str(seed), replace(FAMILY, rounds=1))
        while not game.is_over:
            view = game.view()
            if view.seat == 0 and "take" in view.legal and len(view.pile) > 9 and view.us.red_threes:
                game.apply("take")
                if game.round.due:
                    return game.record()
                break
            game.apply("draw" if "draw" in view.legal else view.legal[-1])
    raise AssertionError("no such game")


def test_house_rules_show_the_upcard_what_a_take_leaves_and_red_threes_without_their_replacements(
    page, tmp_path
):
    record = game_with_cards_due_beside_a_pile()
    first, *frames, taken, _ = build_frames(record)
    red = next(frame for frame in frames if frame.action == "red" and frame.actor != 1)
    (file := tmp_path / "game.html").write_text(
        render_replay(StoredGame("run", 1, PlayedGame(record)), seat=1)
    )

    def cards(place):
        return "".join(page.locator(place).evaluate_all("all => all.map(each => each.dataset.cards)"))

    page.goto(file.as_uri())
    expect(page.locator("#pile .card")).to_have_attribute("data-card", first.pile[0])
    expect(page.locator("#help")).to_contain_text("the top 7 cards of the pile")
    # The page saves its position between the change of the address and that event.
    page.evaluate(f"location.hash = 'step={red.step}'; history.replaceState(null, '', '#step=0')")
    expect(page.locator("#caption")).to_contain_text("lays a red three and draws a card in its place")
    assert page.locator(f"#seat{red.actor} .card:not([data-card='?'])").count() == 0
    page.goto(f"{file.as_uri()}#step={taken.step}")
    expect(page.locator("#team0")).to_contain_text(f"needs 50 to open, has {taken.teams[0].points}")
    assert (cards("#pile .fan"), cards("#due .fan")) == ("".join(taken.pile), str(taken.due))
    assert cards("#team0 .red-threes") == "R" * taken.teams[0].red_threes
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert page.evaluate(HIDDEN_PARTS) == [], (width, height)


def test_firefox_shows_a_replay_and_a_file_and_plays_a_turn(url, handfoot, tmp_path):
    server = handfoot.start("play", "human", "greedy", "--web", "--time", 600, "--seed", "web")
    (file := tmp_path / "game.html").write_text(
        render_replay(StoredGame("run", 1, table_events(1)[-1].played))
    )
    with open_firefox(tmp_path / "profile") as firefox:
        for address in (f"{url}/games/1", file.as_uri()):
            firefox.goto(f"{address}#step={MOST_MELDS.step}")
            firefox.wait_for("#chart .area")
            for size in SIZES:
                firefox.resize(*size)
                wait_until(lambda: firefox.evaluate(HIDDEN_PARTS) == [])

        firefox.goto(server.stdout.readline().strip())
        firefox.wait_for("#choices [data-action=draw]:not([aria-disabled])")
        firefox.press("d")
        firefox.wait_for("[data-do=discard]:not([aria-disabled])")
        firefox.click(".own-hand .card")
        firefox.press("d")
        wait_until(
            lambda: "human 0 discards" in firefox.evaluate("document.querySelector('#log').textContent")
        )
