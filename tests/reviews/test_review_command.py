"""`handfoot review`, and the review's parts in a replay and at a person's seat."""

import re
import shlex
from dataclasses import replace

import pytest

from handfoot import DUEL, Game
from handfoot.native.evaluator.internal import out_of_reach
from handfoot_harness.frames import build_frames
from handfoot_harness.reviews.browser_data import chances_json, live_chances, mistakes_json
from handfoot_harness.reviews.game_review import game_mistakes
from handfoot_harness.reviews.html_page import render_review
from handfoot_harness.reviews.runner import review
from handfoot_harness.web.frame_json import FrameWriter
from tests.browser import open_browser
from tests.frames.games import HOSTILE
from tests.reviews.reviewed_games import OUT_OF_REACH, game, write_records
from tests.terminal.terminal import open_terminal


def test_a_review_prints_leaks_whose_commands_open_their_examples(handfoot):
    records = [replace(game(number), seats=(HOSTILE, "bo")) for number in range(1, 5)]
    write_records(handfoot.folder / "my games.jsonl", records)
    shown = handfoot("review", "my games.jsonl", "--jobs", "1").stdout
    assert "bo always plays expert's move." in shown and "discards wilds" in shown
    assert "[red]x[/red]" in shown and all(line.isprintable() for line in shown.splitlines())
    played, command = re.search(r"(?s)played +(discard [2X]).*?handfoot (replay [^\n]*)", shown).groups()
    number, step = re.findall(r"\d+", command)
    assert records[int(number) - 1].rounds[0].actions[int(step)] == played
    assert f"game {number} · step {step}" in handfoot(*shlex.split(command)).stdout


@pytest.mark.slow
def test_a_match_points_to_its_review_which_is_the_same_on_any_number_of_cores(handfoot):
    shown = handfoot("match", "steady", "random", *handfoot.quick, "--games", "10", "--out", "run").stdout
    assert "handfoot review run" in shown
    first = handfoot.json("review", "run", "--jobs", "2", env={"HANDFOOT_CACHE": "one"})
    records = handfoot("export", "run").stdout
    second = handfoot.json("review", "-", "--jobs", "1", input=records, env={"HANDFOOT_CACHE": "two"})
    assert first == second and [bot["name"] for bot in first["bots"]] == ["steady", "random"]
    [itself] = handfoot.json("review", "run", "--bot", "random", "--alternative", "random")["bots"]
    assert itself["agreement"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("number", [None, 1])
def test_the_page_draws_each_example_and_fits_a_phone(tmp_path, number):
    records = [replace(game(each), seats=(HOSTILE, "bo")) for each in range(1, 5)]
    result = review(write_records(tmp_path / "games.jsonl", records), game=number, jobs=1)
    first = max(result.game.mistakes, key=lambda each: each.mistake.cost) if number else None
    first = first or next(leak.examples[0] for leak in result.bots[-1].leaks if leak.examples)
    with open_browser() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 640})
        page.set_content(render_review(result))
        assert page.locator("script").count() == 0 and "<script>" in page.inner_text("body")
        assert page.locator(".example").first.locator(".hand .card").count() == len(first.view.hand)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert all(row.bounding_box()["height"] < 80 for row in page.locator(".leaks tr").all())


def test_a_replay_shows_the_chance_of_winning_and_jumps_between_mistakes(handfoot):
    record, mistakes = next(
        (each, found) for each in map(game, range(1, 9)) if (found := game_mistakes(each))[1:]
    )
    write_records(handfoot.folder / "game.json", [record])
    with open_terminal(handfoot.folder, "replay", "game.json") as terminal:
        terminal.wait_for("% to win")
        for key, mistake in (("m", mistakes[0]), ("m", mistakes[1]), ("M", mistakes[0])):
            terminal.press(key)
            terminal.wait_for(f"step {mistake.step}/")
            terminal.wait_for(f"{mistake.played[0]} costs {mistake.cost:,.0f} points")
        terminal.press("M")
        terminal.wait_for("There is no earlier clear mistake.")
        terminal.press("q")
        terminal.wait_for("exit 0 restored")


def test_rules_out_of_reach_get_the_reason_in_place_of_every_review_and_chance(handfoot):
    record, reason = game(1, rules=OUT_OF_REACH), out_of_reach(OUT_OF_REACH)
    write_records(handfoot.folder / "game.json", [record])
    assert reason in " ".join(handfoot("review", "game.json", status=2).stderr.split())
    with open_terminal(handfoot.folder, "replay", "game.json") as terminal:
        terminal.wait_for(reason[:40])
        terminal.press("m")
        terminal.wait_for("This game has no review.")

    assert chances_json(record) == {"chances": None, "turningPoints": [], "whyNoChances": reason}
    assert mistakes_json(record, None) == {"mistakes": [], "aboutMistakes": reason}
    frames = list(build_frames(record))
    assert set(live_chances(frames, None)) == {None}
    assert FrameWriter(frames).written[0]["whyNoChances"] == reason


def test_a_person_gets_a_hint_that_is_legal_and_can_undo_until_the_turn_ends(handfoot):
    typed = "undo\nmeld 8 X\nundo\nundo\nhint\nmeld 8 X\ndiscard 4\nundo\nquit\n"
    shown = handfoot("play", "human", "human", "--seed", "1", input=typed, status=130).stdout
    assert shown.count("Taken back: meld 8 X") == 1 and shown.count("There is nothing to undo") == 3
    hands = re.findall(r"Your hand \(seat 0\): (.*)", shown)
    assert hands[3] == hands[0] != hands[2]
    assert shown.count("melds two eights and a joker") == 2 and shown.count("discards a four") == 1
    assert "Their team: melds 88X\n" in shown
    position = Game.from_seed("1", DUEL)
    for action in ("draw", *re.search("Hint: (.*)", shown)[1].split(", ")):
        position.apply(action)
    assert position.to_act == 1


def test_an_undo_takes_the_meld_off_the_screen_and_out_of_the_log(handfoot):
    with open_terminal(handfoot.folder, "play", "human", "greedy", "--seed", "1", "--pace", "0") as terminal:
        terminal.wait_for("Your move")
        terminal.press("m 8 x", "Enter")
        assert "melds two eights" in terminal.wait_for("88X")
        terminal.press("u", "Enter")
        screen = terminal.wait_for("Taken back: meld 8 X")
        assert "88X" not in screen and "melds two eights" not in screen
        terminal.press("hint", "Enter")
        terminal.wait_for("Hint: ")
        terminal.press("?")
        assert "Moves" in terminal.wait_for("any key")
