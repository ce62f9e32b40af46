"""One event from sign-up to final, as two teams use it: by command, through the API and in Chromium."""

import csv
import json
import re
import signal

import pytest
from playwright.sync_api import expect

from handfoot_harness.errors import HandfootError
from handfoot_harness.model.game_ids import GameId
from tests.browser import checked_page, open_browser
from tests.commands import Handfoot, wait_until
from tests.league.leagues import ServedLeague, bot, play_to_the_end

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 360, "height": 700}}
WHEEL = "handfoot-9.0.0-py3-none-win_amd64.whl"
FIRST_GAME = int(GameId(1, challenge=1))


def chatty(secret, gate):
    """This bot waits while the file `gate` exists."""
    wait = f"while os.path.exists({str(gate)!r}): time.sleep(0.05)"
    return "import os, time\n" + bot(f"print({secret!r}); self.note({secret!r})\n        {wait}")


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """Ada and Bo of Red have `cat`, which has challenged Cy's `owl`."""
    with Handfoot(tmp_path_factory.mktemp("event")) as handfoot:
        club = ServedLeague(handfoot, games_per_pairing=4, review_minutes_per_hour=5).serve("--trust-bots")
        handfoot.write("class.csv", "name,team\nAda,Red\nBo,Red\nCy,\n")
        rows = csv.DictReader(club.organise("invite", "--roster", "class.csv").stdout.splitlines())
        club.ada, club.bo, club.cy = (row["token"] for row in rows)
        club.gate = handfoot.folder / "gate"
        club.submit(club.ada, "cat.py", chatty("red plan", club.gate))
        club.submit(club.cy, "owl.py", chatty("owl plan", club.gate))
        flags = ("--league", club.address, "--token", club.bo)
        club.result = handfoot.json("challenge", "owl", "--games", 3, "--out", "practice", *flags)
        yield club
        assert (club.stop(), "Traceback" in club.stderr) == (0, False), club.stderr


@pytest.fixture
def page(club):
    with open_browser() as browser, checked_page(browser, base_url=club.url, **PHONE) as page:
        yield page


def sign_in(page, token):
    page.get_by_label("Your token").fill(token)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").wait_for(state="attached")


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 360, page.url


def test_a_challenge_leaves_a_run_like_a_match_and_changes_no_rating(club):
    handfoot, (pairing,) = club.handfoot, club.result["pairings"]
    assert (pairing["a"], pairing["b"], sum(pairing["pentanomial"])) == ("cat@1", "owl@1", 2)
    assert (
        club.result["finished"] and handfoot.json("report", "practice")["verdict"] == club.result["verdict"]
    )
    handfoot.write("practice.jsonl", handfoot("export", "practice").stdout)
    assert "4 games" in handfoot("verify", "practice.jsonl", "--seed", club.result["seed"]).stdout
    wait_until(lambda: len(club.games()) == 12)
    assert wait_until(lambda: (row := club.rows()["cat"]).wins + row.draws + row.losses == 8)


def test_the_team_gets_its_own_notes_and_output_and_never_the_rivals(club):
    with club.browser(club.ada) as ada, club.client(club.ada) as client:
        frames, games = ada.get(f"/games/{FIRST_GAME}/frames").text, []
        client.follow_challenge(1, games.append)
        assert "game 1 of challenge 1" in client.logs("cat").output
        assert len(ada.get("/challenges/1/records.jsonl").text.splitlines()) == 4
    for text in (frames, str(games)):
        assert "red plan" in text and "owl plan" not in text
    with club.client(club.cy) as client:
        assert "challenge" not in client.logs("owl").output


@pytest.mark.parametrize("who", ["cy", None])
def test_another_team_and_a_visitor_are_refused(club, who):
    token = who and club.cy
    with club.browser(club.ada) as ada:
        table = ada.post("/challenges", data={"rival": "owl", "seat": "person"}).headers["location"]
        assert ada.get(table).is_success
    game = [
        f"/games/{FIRST_GAME}{end}"
        for end in ("", "/details", "/frames", "/chances", "/mistakes", "/record.json")
    ]
    reads = ["/challenges/1", "/challenges/1/records.jsonl", f"/live/events?game={FIRST_GAME}&once", *game]
    writes = [
        "/challenges/1/cancel",
        "/bots/cat/rename",
        f"{table}play/undo",
        table.replace("table/", "cancel"),
    ]
    with club.browser(token) as other:
        for path in [
            *reads,
            table,
            f"{table}play/events?once",
            *([] if who else ["/account", "/challenges"]),
        ]:
            assert other.get(path).status_code in (403, 404), path
        for path in [*writes, *([] if who else ["/challenges"])]:
            assert other.post(path, data={"name": "x", "rival": "cat"}).status_code in (403, 404), path
        assert "Where it loses" not in other.get("/bots/cat").text
        number = next(row.number for row in wait_until(lambda: club.games("cat@1")) if "greedy@1" in row)
        assert other.get(f"/games/{number}/mistakes").status_code == 403
    with club.client(token or "") as client, pytest.raises(HandfootError, match=r"no challenge|token"):
        client.follow_challenge(1, print)
    with club.client() as client, pytest.raises(HandfootError, match="token"):
        client.start_challenge("cat", 2)
    with club.browser(club.ada) as ada:
        forged = ada.post("/challenges", data={"rival": "owl"}, headers={"origin": "http://other.invalid"})
        assert forged.status_code == 403


def test_signing_in_returns_to_a_page_of_the_league_only(club):
    with club.browser() as browser:
        for asked, given in {
            "/bots/cat?x=1": "/bots/cat?x=1",
            "//other.invalid": "/submit",
            "/\\x": "/submit",
        }.items():
            answer = browser.post("/sign-in", data={"token": club.ada, "next": asked})
            assert answer.headers["location"] == given
    with club.browser() as browser:
        assert "nothing was submitted" in browser.post("/submit", files={"bot": ("a.py", bot())}).text


def test_the_announcement_applies_without_a_restart(club):
    with (club.folder / "league.toml").open("a") as settings:
        settings.write('announcement = "<b>Pizza</b> at six"\n')
    with club.browser() as browser:
        wait_until(lambda: "&lt;b&gt;Pizza" in browser.get("/rules").text)
    assert "<b>Pizza</b> at six" in club.handfoot("standings", "--league", club.address).stdout


def test_the_site_has_the_wheels_and_a_manual_whose_links_all_work(club):
    (club.folder / WHEEL).write_bytes(b"PK")
    with club.browser() as browser:
        assert f"pip install {WHEEL}" in browser.get("/join").text
        assert browser.get(f"/wheels/{WHEEL}").content == b"PK"
        assert [browser.get(f"/{path}").status_code for path in ("wheels/league.db", "manual/%2e%2e")] == [
            404
        ] * 2
        pages, wanted = {}, [("README", "")]
        for name, anchor in wanted:
            if name not in pages:
                pages[name] = browser.get(f"/manual/{name}").raise_for_status().text
                links = re.findall(r'(?:href|src)="([\w.-][\w./-]*)?#?([\w-]*)"', pages[name])
                wanted += [(target or name, anchor) for target, anchor in links]
            assert not anchor or f'id="{anchor}"' in pages[name], (name, anchor)
    assert "the open melds, by rank" in pages["engine"]


def test_two_people_sign_up_as_a_team(club, page):
    path = club.organise("invite", "--link", "--uses", 2).stdout.strip()
    page.goto(path)
    assert_fits(page)
    page.get_by_label("Your name").fill("José Núñez")
    page.get_by_label("To start a team").fill("Red")
    page.get_by_role("button", name="Sign up").click()
    expect(page.get_by_role("alert")).to_contain_text("ask a member for its code")
    page.get_by_label("To start a team").fill("Los Ñus")
    page.get_by_role("button", name="Sign up").click()
    token, code = page.locator("#token").inner_text(), page.locator("#code").inner_text()
    assert_fits(page)
    with club.browser() as mate:
        assert "José Núñez" in mate.post(path, data={"name": "Di", "code": code}).text
        assert mate.get(path).status_code == 403
    page.get_by_role("button", name="Sign out").click()
    page.goto("/account")
    sign_in(page, token)
    expect(page.get_by_role("main")).to_contain_text("Di · José Núñez")
    assert token not in page.content()
    with club.browser() as stranger:
        assert {stranger.get("/sign-up/wrong").status_code for _ in range(100)} == {404, 429}
    for path in ("/join", "/manual", "/manual/engine", "/challenges"):
        page.goto(path)
        assert_fits(page)


def test_the_owner_reads_the_leaks_and_opens_an_example(club, page):
    with club.browser(club.bo) as browser:
        wait_until(lambda: "#step=" in browser.get("/bots/cat").text)
    page.goto("/bots/cat")
    page.get_by_role("main").get_by_role("link", name="Sign in").click()
    sign_in(page, club.bo)
    assert_fits(page)
    page.locator("#review details:not([open]) summary").evaluate_all(
        "all => all.forEach((one) => one.click())"
    )
    page.locator("#review li a").first.click()
    expect(page.locator("#review .mistake").first).to_contain_text("cat@1")
    assert all("cat@1" in text for text in page.locator("#review .mistake").all_text_contents())
    assert "to see yours" not in page.content()


def test_a_member_challenges_from_a_bots_page_and_watches(club, page):
    page.goto("/sign-in?next=/bots/greedy")
    sign_in(page, club.cy)
    club.gate.touch()
    page.get_by_role("spinbutton", name="Games").fill("2")
    page.get_by_role("button", name="Challenge with your bot").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("owl@1 v greedy@1")
    here = page.url
    page.get_by_role("link", name="Watch live").click()
    expect(page.locator("#card-table")).to_be_visible()
    expect(page.locator(".titles")).to_contain_text("live")
    page.get_by_role("link", name="Next game").click()
    expect(page.locator("#message")).to_contain_text("when its turn comes")
    club.gate.unlink()
    expect(page.locator("#card-table")).to_be_visible()
    expect(page.locator("#title")).to_contain_text("Game 2 of challenge")
    page.get_by_role("link", name="Results").click()
    expect(page).to_have_url(here)
    expect(page.get_by_role("status")).to_have_text(re.compile("^Too few games"))
    assert_fits(page)


def test_a_member_plays_a_whole_game_against_a_bot(club, page):
    page.goto("/sign-in?next=/bots/cat")
    sign_in(page, club.cy)
    page.get_by_role("button", name="Play it yourself").click()
    expect(page.locator("#card-table")).to_be_visible()
    assert_fits(page)
    with club.browser(club.cy) as browser:
        review = play_to_the_end(browser, page.url)
        assert "red plan" not in browser.get(f"{review}/frames").raise_for_status().text
        assert "Cy v cat@1" in browser.get("/challenges").text


def test_a_new_version_is_compared_with_the_one_before(club):
    with club.browser(club.cy) as browser:
        wait_until(lambda: "points a game" in browser.get("/bots/owl").text)
        assert browser.post("/bots/owl/rename", data={"name": "hawk"}).headers["location"] == "/bots/hawk"
        wait_until(lambda: "Since v1" in browser.get("/bots/hawk").text)
        assert "has since been replaced" in browser.get("/submit/3").text


def test_a_challenge_survives_a_kill_and_the_final_has_a_row_for_each_person(club):
    flags = ("--league", club.address, "--token", club.ada, "--json")
    command = club.handfoot.start("challenge", "greedy", "--games", 40, *flags)
    assert "Challenge" in command.stderr.readline()
    club.stop(signal.SIGKILL)
    club.serve("--trust-bots", listen=club.address)
    assert json.loads(command.communicate()[0])["games"] == 40
    club.organise("final", "--games", 2)
    rows = csv.DictReader((club.folder / "finals/1/members.csv").read_text("utf-8-sig").splitlines())
    assert [(row["user"], row["team"]) for row in rows if row["bot"] == "cat"] == [
        ("Ada", "Red"),
        ("Bo", "Red"),
    ]
    with club.browser() as browser:
        assert re.search(r"final 1</a>, version 1 took <b>place \d of 3", browser.get("/bots/cat").text)
