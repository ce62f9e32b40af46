"""What the server tells the card table about a game, and what it withholds."""

import json
import time
from dataclasses import replace

import httpx
import pytest
import trio
from starlette.exceptions import HTTPException

from handfoot import FAMILY, Rules
from handfoot_harness.frames import SPECTATOR, Viewpoint, build_frames
from handfoot_harness.frames.stored_games import StoredGame
from handfoot_harness.replay.html_page import render_replay
from handfoot_harness.reviews.browser_data import live_chances
from handfoot_harness.reviews.win_chances import win_chances
from handfoot_harness.web import RunSource
from handfoot_harness.web.frame_json import FrameWriter
from handfoot_harness.web.seat_view import seen_by
from handfoot_harness.web.server import work_budget
from tests.live.games import NOTE, table_events
from tests.web.sites import HOSTILE_NAME, HOSTILE_NOTE, read_events, serving

SHORT_RULES = Rules(players=2, decks=2, hand_size=5, rounds=2)
PLAYED = table_events(1)[-1].played
SHORT = table_events(1, rules=SHORT_RULES)[-1].played


@pytest.mark.parametrize(("seat", "rules"), [(0, Rules(rounds=2)), (1, replace(FAMILY, rounds=1))])
def test_a_live_frame_limited_to_a_seat_equals_the_replay_of_that_seat(seat, rules):
    played = table_events(1, rules=rules)[-1].played
    assert [seen_by(seat, frame) for frame in build_frames(played)] == list(
        build_frames(played, Viewpoint.of(seat))
    )


def test_the_parts_of_a_rounds_score_add_up_and_the_deduction_is_the_cards_left():
    frames = list(build_frames(PLAYED))
    written = FrameWriter(build_frames(PLAYED, SPECTATOR)).written
    ends = [
        (frame, parts["breakdown"])
        for frame, parts in zip(frames, written, strict=True)
        if "breakdown" in parts
    ]
    assert len(ends) == 2
    for frame, breakdown in ends:
        for team in (0, 1):
            left = sum(card.points for seat in frame.seats[team::2] for card in (*seat.hand, *seat.back_hand))
            assert sum(part[1 + team] for part in breakdown) == frame.scores[-1][team]
            assert breakdown[-1][1 + team] == -left


def test_a_live_table_shows_the_chances_that_its_replay_will_show():
    frames = list(build_frames(SHORT))
    chances = zip(frames, live_chances(frames, None), win_chances(SHORT.record), strict=True)
    pairs = [(live, stored) for frame, live, stored in chances if frame.phase == "draw" or frame.result]
    assert len(pairs) > 4 and all(live == stored for live, stored in pairs)


def test_a_poll_gets_only_new_frames_and_a_replayed_game_starts_again(run):
    events = table_events(8)
    with serving(RunSource(run), with_hub=True) as served:
        served.play(events[:3])
        url = f"{served.url}/live/events?game=8&once=1"
        first = read_events(url)
        assert list(first) == ["status", "frames", "pause"] and "chance" in first["frames"]["frames"][0]
        known = f"&version={first['frames']['version']}&start=3"
        assert list(read_events(url + known)) == ["status", "pause"]
        assert "chance" not in read_events(url + "&seat=0")["frames"]["frames"][0]

        served.play(events[:2])
        while "frames" not in (again := read_events(url + known)):
            time.sleep(0.02)
        assert (again["frames"]["start"], len(again["frames"]["frames"])) == (0, 2)


def test_a_public_site_shows_chances_only_with_every_hand_and_never_searches_for_mistakes(run):
    class Public(RunSource):
        def replay(self, number, request):
            replay = replace(super().replay(number, request), played=SHORT, is_private=False)
            return replace(replay, viewpoint=SPECTATOR) if number == 2 else replay

    with (
        serving(Public(run)) as served,
        httpx.Client(base_url=served.url, trust_env=False, timeout=120) as client,
    ):
        paths = ["1/chances", "2/chances", "1/mistakes"]
        assert [client.get(f"/games/{path}").status_code for path in paths] == [200, 403, 403]


def test_one_seats_view_lists_no_mistake_of_another_seat(run):
    class Short(RunSource):
        def replay(self, number, request):
            return replace(super().replay(number, request), played=SHORT)

    with serving(Short(run)) as served:
        answers = [
            httpx.get(f"{served.url}/games/1/mistakes{query}", trust_env=False, timeout=120).json()
            for query in ("", "?seat=1")
        ]
    assert [{each["seat"] for each in answer["mistakes"]} for answer in answers] == [{0, 1}, {1}]


async def test_the_budget_refuses_work_until_it_is_repaid(mock_clock, monkeypatch):
    budget, cpu = work_budget.WorkBudget(), [0]
    monkeypatch.setattr(work_budget.time, "thread_time", lambda: cpu[0])
    for _ in range(3):  # waiting for a busy machine costs nothing
        await budget.run(lambda: trio.from_thread.run_sync(mock_clock.jump, 60))

    def work():
        cpu[0] += 6

    await budget.run(work)
    await budget.run(work)
    with pytest.raises(HTTPException, match="429"):
        await budget.run(work)
    mock_clock.jump(12 / work_budget.SHARE)
    await budget.run(work)


def embedded(page):
    return json.loads(page.partition('id="embedded">')[2].partition("</script>")[0])


def test_a_file_for_one_seat_holds_no_other_hand_and_no_other_note():
    other = SHORT.notes[0].seat
    page = render_replay(StoredGame("run", 1, SHORT), seat=1 - other)
    [frames] = [value for name, value in embedded(page).items() if name.startswith("frames")]
    assert {card for frame in frames for card in frame.get(f"seat{other}", {}).get("hand", "")} == {"?"}
    assert NOTE not in page


def test_a_file_holds_nothing_that_a_bot_printed():
    assert "API_KEY" not in render_replay(StoredGame("run", 1, replace(SHORT, fault_output="API_KEY=1")))


def test_a_file_keeps_hostile_text_inside_its_data():
    played = table_events(1, ("ada", HOSTILE_NAME), HOSTILE_NOTE, SHORT_RULES)[-1].played
    page = render_replay(StoredGame("run", 1, played))
    assert embedded(page)["frames"][0]["seat1"]["name"] == HOSTILE_NAME and "<img src=x" not in page


@pytest.mark.slow
def test_the_command_writes_a_replay_as_one_file(handfoot):
    handfoot.write("game.json", json.dumps(SHORT.record.to_json()))
    handfoot("replay", "game.json", "--html", "game.html")
    assert embedded((handfoot.folder / "game.html").read_text())["frames"][-1]["result"]
