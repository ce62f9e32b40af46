import io

import trio
from rich.console import Console
from trio.testing import MockClock

from handfoot_harness.ratings import UntilSure
from handfoot_harness.store.games import GameStore
from handfoot_harness.terminal.progress import show_progress
from handfoot_harness.tournament.scoreboard import Scoreboard
from tests.report.runs import stored_run


def piped_lines(folder, seconds):
    with GameStore.open(folder) as store:
        board = Scoreboard.read(store)
    console = Console(file=io.StringIO(), width=40)

    async def show():
        with trio.move_on_after(seconds + 0.5):
            await show_progress(console, lambda: board, animate=False)

    trio.run(show, clock=MockClock(autojump_threshold=0))
    return console.file.getvalue().splitlines()


def test_a_piped_run_prints_a_plain_line_soon_and_then_less_often(tmp_path):
    folder = stored_run(tmp_path, ["ada", "bo", "cy"], 2, last_game=7)
    assert piped_lines(folder, 9) == []
    assert piped_lines(folder, 10) == ["7/12 games"]
    assert len(piped_lines(folder, 60)) == 6
    assert len(piped_lines(folder, 180)) == 10


def test_the_line_of_a_match_has_the_margin_and_the_evidence_so_far(tmp_path):
    (line,) = piped_lines(stored_run(tmp_path, ["ada", "bo"], 4, stopping=UntilSure(200), games=None), 10)
    assert line.startswith("8 games · ada ") and " ± " in line and line.endswith("% of the evidence")
