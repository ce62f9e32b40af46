"""`handfoot play --web`, over plain HTTP and in Chromium."""

import re
import signal

import httpx
import pytest
from playwright.sync_api import expect

from handfoot import Record
from handfoot_harness.frames import Viewpoint, build_frames
from tests.commands import wait_until
from tests.web.sites import read_events

pytestmark = pytest.mark.slow
RULES = {2: "players = 2\ndecks = 2\nrounds = 2", 4: "decks = 3\nrounds = 1"}


def start(handfoot, *seats, flags=()):
    rules = handfoot.write("short.toml", RULES[len(seats)])
    server = handfoot.start(
        "play", *seats, "--web", "--rules", rules, "--seed", "web", "--time", 600, "--out", "game", *flags
    )
    return server, server.stdout.readline().strip()


class Client:
    """This sends what the page's script sends."""

    def __init__(self, url):
        self.url, self.http = url, httpx.Client(base_url=url, trust_env=False, timeout=120)

    def state(self):
        return read_events(f"{self.url}/play/events?once=1")["state"]

    def wait(self):
        """Return the state once the person has something to do."""

        def needs_the_person():
            state = self.state()
            is_ready = state["question"] or state["nextSeat"] is not None or state["frames"][-1].get("result")
            return is_ready and state

        return wait_until(needs_the_person)

    def draw(self):
        self.wait()
        assert self.send("move", actions=["draw"]).is_success
        return self.state()

    def play_to_the_end(self):
        while (state := self.wait())["question"]:
            assert self.send("move", actions=self.send("hint").json()["plan"]).is_success
        return state

    def send(self, command, headers=None, **body):
        body = {"position": self.state()["position"], **body}
        return self.http.post(f"/play/{command}", json=body, headers=headers)


def hands(state, seat):
    return [frame[f"seat{seat}"]["hand"] for frame in state["frames"] if f"seat{seat}" in frame]


def test_a_whole_game_shows_only_the_persons_cards_and_is_stored(handfoot):
    server, url = start(handfoot, "human", "greedy", "greedy", "greedy")
    assert Client(url.rpartition("/")[0]).http.get("/").status_code == 404  # without the secret path
    client = Client(url)
    client.wait()
    assert (
        client.http.get("/games/1/frames").status_code
        == client.http.get("/games/1/chances").status_code
        == 404
    )
    assert "frames" not in read_events(f"{url}/live/events?game=1")
    state = client.play_to_the_end()

    assert {card for seat in (1, 2, 3) for hand in hands(state, seat) for card in hand} == {"?"}
    assert not any(
        frame.get("seat0", {}).get("back", "").strip("?") or "chance" in frame for frame in state["frames"]
    )
    [record] = map(Record.from_json, handfoot.records("game"))
    expected = [[line.text for line in frame.lines] for frame in build_frames(record, Viewpoint.of(0))]
    assert [line[0] for frame in state["frames"] for line in frame.get("lines", ())][-1] == expected[-1][-1]
    assert len(client.http.get("/games/1/chances").json()["chances"]) == len(expected) == len(state["frames"])

    client.send("again")
    wait_until(lambda: client.state()["game"] == 2)
    assert hands(client.state(), 0)[0] != hands(state, 0)[0] and (handfoot.folder / "game-2").is_dir()
    server.send_signal(signal.SIGINT)
    assert server.wait() == 130 and "Traceback" not in server.stderr.read()
    assert [path.name for path in handfoot.folder.glob("game*")] == ["game"]


def test_people_who_share_a_screen_see_one_hand_at_a_time_and_bad_requests_change_nothing(handfoot):
    client = Client(start(handfoot, "human", "human", flags=["--one-screen"])[1])
    assert client.wait()["nextSeat"] == 0 and client.send("hint").status_code == 409
    client.send("reveal")
    assert client.send("move", actions=["take"]).json() == {"refusal": "The pile is empty."}
    before = client.draw()
    move = [next(action for action in before["question"]["legal"] if action.startswith("discard"))]
    for status, response in [
        (403, client.send("move", {"origin": "http://pages.invalid"}, actions=move)),
        (403, client.send("move", {"content-type": "text/plain"}, actions=move)),
        (421, client.send("move", {"host": "pages.invalid"}, actions=move)),
        (409, client.send("move", position="stale", actions=move)),
        (413, client.send("move", actions=move * 2000)),
        (400, client.send("move", actions=[1])),
        (422, client.send("move", actions=["dance"])),
        (422, client.send("move", actions=[*move, "draw"])),
    ]:
        assert response.status_code == status
    assert "only once, at the start of a turn" in client.send("move", actions=["take"]).json()["refusal"]
    assert client.state() == before

    behind_a_tls_proxy = {"origin": f"https://{httpx.URL(client.url).netloc.decode()}"}
    assert client.send("move", behind_a_tls_proxy, actions=move).is_success
    state = client.wait()
    assert state["nextSeat"] == 1 and set("".join(hands(state, 0) + hands(state, 1))) == {"?"}


def test_friends_each_have_an_address_that_shows_and_plays_only_their_seat(handfoot):
    server, first = start(handfoot, "ada=human", "greedy", "bo=human", "greedy")
    (names, urls) = zip(
        *(line.split(": ") for line in (first, server.stdout.readline().strip())), strict=True
    )
    assert names == ("ada (seat 0)", "bo (seat 2)")
    ada, bo = map(Client, urls)
    assert bo.send("hint").status_code == bo.send("move", actions=["draw"]).status_code == 409
    bo.send("reveal")
    assert bo.state()["seat"] == 2 and urls[0].rpartition("/")[2] not in bo.http.get("/").text
    while not ada.state()["frames"][-1].get("result"):
        for client in (ada, bo):
            if client.state()["question"]:
                client.send("move", actions=client.send("hint").json().get("plan", []))
    for client, own in ((ada, 0), (bo, 2)):
        seen = {seat for seat in range(4) if "".join(hands(client.state(), seat)).strip("?")}
        assert seen == {own}

    ada.send("again")
    assert (bo.state()["game"], bo.state()["notice"]) == (1, "The next game waits for bo (seat 2).")
    bo.send("again")
    wait_until(lambda: ada.state()["game"] == bo.state()["game"] == 2)


PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
PLACES = """[...document.querySelectorAll(".own-hand, #choices, #hint")]
    .map((each) => JSON.stringify(each.getBoundingClientRect()))"""


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_on_a_phone_nothing_moves_under_a_finger_and_a_double_tap_makes_one_move(page, handfoot):
    _, url = start(handfoot, "human", "human", flags=["--one-screen"])
    client = Client(url)
    page.clock.install()
    page.goto(url)
    reveal = page.get_by_role("button", name="Show my cards")
    expect(reveal).to_be_enabled()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))  # so that the next tap follows at once
    box = reveal.bounding_box()
    page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
    expect(page.get_by_role("button", name="Draw")).to_be_visible()
    page.touchscreen.tap(box["x"] + 9, box["y"] + 9)
    page.locator("#hint").tap()
    expect(page.locator("#prompt")).to_contain_text("Hint: a strong player draws")
    page.clock.resume()
    page.get_by_role("button", name="Draw").tap()
    expect(page.locator("[data-do=discard]")).to_be_enabled()
    expect(page.locator("#prompt")).not_to_contain_text("Hint")

    places = page.evaluate(PLACES)
    page.locator("#hint").tap()
    expect(page.locator("#prompt")).to_contain_text("Hint")
    assert page.evaluate(PLACES) == places
    client.send("move", actions=[client.state()["question"]["legal"][-1]])  # as from another tab
    expect(page.locator("#prompt")).to_contain_text("Pass the screen")

    client.send("reveal")
    position = client.draw()["position"]
    expect(page.locator("[data-do=discard]")).to_be_enabled()
    page.locator(".own-hand .card").last.tap()
    page.locator("#pile .fan").tap()
    expect(page.locator("#inspect")).to_be_visible()
    assert client.state()["position"] == position


def skip_to_summary(page):
    script = """() => {
        if (!document.querySelector("#summary").open) document.querySelector("#skip:not([hidden])")?.click();
        return document.querySelector("#summary").open;
    }"""
    wait_until(lambda: page.evaluate(script))


def test_a_key_works_while_the_answer_to_the_last_move_is_on_its_way(page, handfoot):
    _, url = start(handfoot, "human", "greedy")
    page.route("**/play/move", lambda route: route.fetch())  # the server moves, but no answer comes
    _, rank, *wild = next(each for each in Client(url).draw()["question"]["legal"] if "meld" in each).split()
    page.goto(url)
    expect(page.locator("[data-do=discard]")).to_be_enabled()
    for key in (rank, rank, *(wild or rank)):
        page.keyboard.press(key.lower())
    page.keyboard.press("Enter")
    expect(page.locator("#team0 .meld")).to_have_count(1)
    page.keyboard.press("h")
    expect(page.locator("#prompt")).to_contain_text("Hint: ")


def test_a_person_plays_with_the_pointer_and_the_keyboard_to_the_review(page, handfoot):
    _, url = start(handfoot, "human", "greedy")
    client = Client(url)
    page.goto(url)
    page.get_by_role("button", name="Draw").click()
    expect(page.locator("[data-do=discard]")).to_be_enabled()
    page.locator(".own-hand .card").first.click(position={"x": 8, "y": 20})
    page.get_by_role("button", name="Lay").click()
    expect(page.locator("#prompt")).to_contain_text("A meld starts with three naturals")
    page.keyboard.press("Escape")

    _, rank, *wild = next(each for each in client.state()["question"]["legal"] if "meld" in each).split()
    for card in (rank, rank, *(wild or rank)):
        page.keyboard.press(card.lower())
    page.keyboard.press("Enter")
    expect(page.locator("#team0 .meld")).to_have_count(1)
    page.reload()
    expect(page.locator("#team0 .meld")).to_have_count(1)
    page.keyboard.press("u")
    expect(page.locator("#team0 .meld")).to_have_count(0)
    page.keyboard.press("h")
    expect(page.locator("#prompt")).to_contain_text("Hint: ")

    state = client.play_to_the_end()
    skip_to_summary(page)
    expect(page.locator("#summary")).to_contain_text("Cards left in hands")
    expect(page.locator("#summary-title")).to_have_text("Round 1 is over")
    expect(page.locator("#next-round")).to_be_enabled()
    page.keyboard.press("Enter")
    expect(page.locator("#summary")).to_be_hidden()
    skip_to_summary(page)
    expect(page.locator("#summary-title")).to_contain_text("Game over")
    expect(page.locator("#close-summary")).to_be_focused()  # so that Enter deals no new game
    page.get_by_role("link", name="Review this game").click()
    expect(page.locator("#review")).to_contain_text("Turning points")
    expect(page.locator("#log a")).to_have_count(len(state["frames"]))


def test_a_person_takes_part_of_the_pile_and_has_red_threes_laid_under_house_rules(page, handfoot):
    flags = "--web", "--rules", "family-duel", "--seed", "web", "--time", 600
    client = Client(handfoot.start("play", "human", "greedy", *flags).stdout.readline().strip())
    while (question := (state := client.wait())["question"])["takes"] < 7:
        assert "red" not in question["legal"]
        assert client.send(
            "move", actions=["draw" if "draw" in question["legal"] else question["legal"][-1]]
        ).is_success
    assert set("".join(hands(state, 1))) == {"?"}
    page.goto(client.url)
    page.get_by_role("button", name=re.compile(r"Take 7 of \d+ cards")).click()
    expect(page.locator("#log")).to_contain_text("human 0 takes the top 7 of the pile's")
