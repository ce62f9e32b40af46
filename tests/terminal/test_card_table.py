import io
import math
import re
from dataclasses import replace

import pytest
import trio
from rich.cells import cell_len
from rich.console import Console

from handfoot import FAMILY, Card, Cards, Rules
from handfoot_harness.errors import UsageError
from handfoot_harness.frames import ALL_HANDS, build_frames
from handfoot_harness.model.games import Note, PlayedGame
from handfoot_harness.terminal.card_table import CardTable
from handfoot_harness.terminal.keys import split_keys
from handfoot_harness.terminal.playback import Playback, check_pace
from tests.frames.games import HOSTILE, eager_game


def render(view, width=80, height=24, **options):
    console = Console(file=io.StringIO(), width=width, height=height, **options)
    console.print(view)
    return console.file.getvalue()


def test_the_fullest_tables_fit_80_by_24_with_every_meld():
    record = replace(eager_game(), seats=("W" * 40, "日本語" * 14, HOSTILE, "b"))
    frames = list(build_frames(record))
    largest_hand = max(frames, key=lambda frame: max(seat.hand_size for seat in frame.seats))
    most_melds = max(frames, key=lambda frame: sum(m.size for t in frame.teams for m in t.melds.values()))
    for frame in (largest_hand, most_melds, max(frames, key=lambda frame: len(frame.pile)), frames[-1]):
        screen = render(CardTable(frame, frame.lines, "caption", "footer"))
        lines = screen.splitlines()
        assert len(lines) == 24 and max(map(cell_len, lines)) <= 80 and "\x1b" not in screen
        assert lines[0].startswith(" Round") and lines[-1].startswith("footer")
        assert all(str(meld) in screen for team in frame.teams for meld in team.melds.values())


@pytest.mark.parametrize("clock", [None, 600.0])
def test_back_hands_are_shown_whole(clock):
    frame = next(build_frames(eager_game()))
    frame = replace(frame, seats=tuple(replace(seat, clock=clock) for seat in frame.seats))
    screen = render(CardTable(frame))
    assert all(f"back {seat.back_hand}" in screen for seat in frame.seats)


@pytest.mark.parametrize(("width", "height"), [(80, 24), (30, 8), (1, 1)])
def test_the_footer_stays_in_any_window_under_any_rules(width, height):
    *_, frame = build_frames(eager_game(Rules(decks=10, hand_size=20, rounds=1)))
    lines = render(CardTable(frame, frame.lines, footer=">"), width, height).splitlines()
    assert (len(lines), lines[-1].strip()) == (height, ">")


def test_a_wrapped_note_cannot_pass_for_a_line_of_the_story():
    frame = list(build_frames(PlayedGame(eager_game(), notes=(Note(0, 0, "Game-over " * 20),))))[1]
    screen = render(CardTable(frame, frame.lines))
    assert "\n  Game-over" in screen and "\nGame-over" not in screen


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_no_color_leaves_out_every_colour(monkeypatch, no_color, has_colour):
    monkeypatch.setenv("NO_COLOR", no_color)
    if not no_color:
        monkeypatch.delenv("NO_COLOR")
    *_, frame = build_frames(eager_game())
    screen = render(CardTable(frame, frame.lines), force_terminal=True, color_system="256")
    assert bool(re.search(r"\x1b\[(\d+;)*[349]\d[;m]", screen)) == has_colour


def test_keys_that_come_together_are_told_apart():
    assert split_keys("\x1b[Dq\x1bOB\x1b[6~\r\x7f") == [
        "left",
        "q",
        "down",
        "page down",
        "enter",
        "backspace",
    ]


async def test_the_reel_keeps_its_pace_and_waits_at_a_stop(autojump_clock):
    frames = list(build_frames(eager_game()))
    playback = Playback(lambda _: frames, ALL_HANDS, pace=2, step=1)
    assert (playback.advance(), playback.step) == (2, 1)
    await trio.sleep(2)
    assert playback.advance() > 2 and playback.step == 2
    playback.pace = 0
    assert (playback.advance(lambda frame: frame.step == 50), playback.step) == (math.inf, 50)


@pytest.mark.parametrize("pace", [-1, math.nan, math.inf])
def test_a_pace_out_of_range_is_refused(pace):
    with pytest.raises(UsageError, match="--pace needs seconds"):
        check_pace(pace)


def test_house_rules_show_the_upcard_laid_red_threes_and_what_a_take_leaves():
    frames = list(build_frames(eager_game(FAMILY)))
    assert f"Pile 1  [{frames[0].pile[0]}]" in render(CardTable(frames[0]))
    most = max(frames, key=lambda frame: frame.teams[0].red_threes * frame.teams[0].clean)
    screen = render(CardTable(most))
    assert f"red threes {'R' * most.teams[0].red_threes} " in screen and "+R" not in screen
    partly_taken = replace(frames[0], pile=tuple(map(Card, "456" * 20)), due=Cards("789TJQ"))
    [line] = (line for line in render(CardTable(partly_taken)).splitlines() if "Pile" in line)
    assert "Pile 60" in line and "45 [6]" in line and line.rstrip().endswith("Due after the opening 789TJQ")
