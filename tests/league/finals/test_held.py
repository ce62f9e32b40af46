"""A final among the ladder's best, which is held, shown on a projector and then revealed."""

import json

import pytest
from playwright.sync_api import expect

from handfoot_harness.league.finals.highlights import find_highlights, lost_leads, margin
from handfoot_harness.store.games import GameStore
from tests.commands import wait_until
from tests.league.leagues import ServedLeague, bot

pytestmark = pytest.mark.slow

# Once the file exists, it prints a secret and crashes in every game that it starts from seat 0.
CRASHES = "import os; assert view.seat or not os.path.exists({!r}), 'only-in-the-final'"
PATHS = [
    *("/", "/health", "/finals", "/cross", "/live", "/games?fault=any", "/bots/cat", "/bots/cat/logs"),
    *("/finals/1", "/finals/1?bot=cat", "/finals/1/report", "/finals/1/records.jsonl", "/records.jsonl"),
    *(
        f"/games/1000000001{end}"
        for end in ("", "/details", "/frames", "/chances", "/mistakes", "/record.json")
    ),
    *("/live/events?game=1000000006&once=1", "/live/events?once=1", "/events?once=1"),
]


def test_a_held_final_shows_only_on_the_projector_until_it_is_revealed(handfoot, page):
    club = ServedLeague(handfoot, house='["greedy", "random"]').serve("--trust-bots")
    token, gate = club.invite("ada"), handfoot.folder / "gate"
    club.submit(token, "cat.py", bot(CRASHES.format(str(gate))))
    wait_until(lambda: sum(row.wins + row.draws + row.losses for row in club.rows().values()) == 12)
    gate.touch()
    printed = club.organise("final", "--games", 2, "--hold").stdout
    assert "cat" not in printed and "greedy" not in printed
    folder = club.folder / "finals" / "1"
    seed = json.loads(handfoot("report", folder, "--json").stdout)["seed"]

    def shown():
        with club.client(token) as client, club.browser(token) as browser:
            answers = {path: browser.get(path) for path in PATHS}
            text = (
                f"{client.standings()}{client.logs('cat')}{''.join(each.text for each in answers.values())}"
            )
        telling = (
            seed,
            "only-in-the-final",
            "/games/100000000",
            ">crash</span",
            '"game":1000000',
            "/projector/",
        )
        assert ("/finals/1" in answers["/bots/cat"].text) == (seed in text)  # the bot's result
        return {each for each in telling if each in text}, {path for path in PATHS if answers[path].is_error}

    told, refused = shown()
    assert not told and refused == {path for path in PATHS if "0001/" in path or "/1/" in path}

    path = printed.split()[-1]
    assert page.request.get(f"{club.url}{path[:-1]}/games/1000000001/frames").status == 404
    assert page.request.get(f"{club.url}{path}/games/1/frames").status == 404
    page.goto(club.url + path)
    page.locator(".match").first.click()
    expect(page.locator("#where")).to_contain_text("step 1")
    assert "Game over" not in page.inner_text("main")
    page.get_by_role("button", name="Standings").click()
    order = [row["name"] for row in json.loads(handfoot("report", folder, "--json").stdout)["standings"]]
    for count in range(4):
        assert [each.split()[0] for each in page.locator(".bot:visible").all_inner_texts()] == order[
            3 - count :
        ]
        page.keyboard.press("Space")

    assert "Final 1 is public" in club.organise("reveal").stdout
    told, refused = shown()
    assert told >= {seed, "only-in-the-final", "/games/100000000"} and refused <= {
        "/games/1000000001/mistakes"
    }
    assert "No final is held" in club.organise("reveal", status=2).stderr

    highlights = find_highlights(folder)
    with GameStore.open(folder) as store:
        assert margin(highlights.closest[0]) == min(margin(row) for row in store.rows() if not row.fault)
        assert all(lost_leads(store.game(row.number).record) for row in highlights.dramatic)

    best = list(club.rows())[:2]
    results = json.loads(club.organise("final", "--again", "--games", 2, "--top", 2, "--json").stdout)
    assert {row["name"] for row in results["standings"]} == set(best)


def test_the_best_bots_cannot_be_chosen_while_one_has_no_rating(handfoot):
    club = ServedLeague(handfoot, house='["greedy", "random"]', games_per_pairing=0).serve("--trust-bots")
    club.submit(club.invite("ada"), "cat.py", bot())
    assert "no rating yet" in club.organise("final", "--top", 2, status=1).stderr
