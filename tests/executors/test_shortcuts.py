"""Bots that play a clean match as processes get the same games with `--in-process` and `--batch`."""

import pytest

BOT = """
import io, logging, os, sys
from handfoot_bot import Bot, run

{top}

class Mine(Bot):
    def on_game_start(self):
        {start}

    def act(self, view):
        {act}
        return self.rng.choice(view.legal)

    def on_game_end(self, result):
        {end}

run(Mine)
"""


def write_bot(handfoot, name, top="", start="pass", act="pass", end="pass"):
    return handfoot.write(f"{name}.py", BOT.format(top=top, start=start, act=act, end=end))


def play_both_ways(handfoot, bots, shortcut, games=4):
    """Check that the shortcut changes no record. Return those, and what the user was told."""
    match = ("match", *bots, *handfoot.quick, "--games", games, "--seed", "s", "--jobs", 1)
    handfoot(*match, "--out", "reference")
    remarks = handfoot(*match, *shortcut, "--out", "run").stderr
    records = handfoot.records("run")
    assert records == handfoot.records("reference")
    return records, remarks


def log_of(handfoot, name, run="run"):
    return (handfoot.folder / run / "logs" / f"{name}.log").read_text()


def test_a_bot_that_breaks_its_opponent_in_process_wins_nothing_by_it(handfoot):
    top = 'sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")'
    bots = write_bot(handfoot, "wraps", top), write_bot(handfoot, "prints", act="print('hello')")
    records, remarks = play_both_ways(handfoot, bots, ["--in-process"])
    assert not any("forfeit" in record for record in records)
    assert remarks.count("failed only inside the harness: it raised ValueError") == 1


@pytest.mark.slow
def test_a_bot_that_fails_only_in_a_batch_loses_no_game_and_is_not_batched_again(handfoot):
    marks = handfoot.folder / "marks"
    start = f"playing.append(self); len(playing) == 2 and open({str(marks)!r}, 'a').write('batch ')"
    single = write_bot(handfoot, "single", "playing = []", start, "assert playing == [self]", "playing.pop()")
    start = "deal = self.rng.random(); assert deal not in seen; seen.add(deal)"
    rival = write_bot(handfoot, "rival", "seen = set()", start)
    records, remarks = play_both_ways(handfoot, (single, rival), ["--batch", 2], games=8)
    assert not any("forfeit" in record for record in records)
    assert remarks.count("single failed only in a batch") == 1
    assert marks.read_text() == "batch "


@pytest.mark.slow
def test_a_real_crash_costs_only_its_own_game_of_a_batch_and_keeps_the_shortcut(handfoot):
    bot = write_bot(
        handfoot, "flaky", start="self.fails = self.rng.random() < 0.6", act="assert not self.fails"
    )
    records, remarks = play_both_ways(handfoot, (bot, "greedy"), ["--batch", 4], games=8)
    assert {"forfeit" in record for record in records[::2]} == {False, True}
    assert "failed only" not in remarks


@pytest.mark.slow
def test_what_a_bot_does_to_its_view_and_to_libraries_stays_its_own(handfoot):
    bot = write_bot(
        handfoot,
        "meddler",
        top="import numpy as np\nlogging.getLogger('mine').addHandler(logging.StreamHandler())\n"
        "logging.basicConfig(format='root: %(message)s')",
        start="np.random.seed(self.rng.getrandbits(32)); logging.getLogger('mine').warning('a game')",
        act="view.us.points += 100; self.rng.seed(np.random.normal())",
    )
    _, remarks = play_both_ways(handfoot, (f"a={bot}", f"b={bot}"), ["--in-process"])
    assert "failed only" not in remarks
    assert log_of(handfoot, "a") == log_of(handfoot, "a", "reference")
    assert log_of(handfoot, "a").count("\na game\nroot: a game\n") == 4


@pytest.mark.slow
@pytest.mark.parametrize("keeps_itself", ["", "import atexit; atexit.register(lambda: None)"])
def test_dismissed_copies_do_not_pile_up_in_a_worker(handfoot, keeps_itself):
    top = f"""import gc, weakref
gc.disable()
class Table: pass
table = Table()
vars(sys).setdefault("tables", weakref.WeakSet()).add(table)
open({str(handfoot.folder / "counts")!r}, "a").write(f"{{len(sys.tables)}} ")
{keeps_itself}"""
    bot = write_bot(handfoot, "mine", f"from handfoot_bot import param\nparam('x', 0, min=0, max=999)\n{top}")
    rules = handfoot.write("short.toml", "rounds = 1")
    flags = "--games", 60, "--jobs", 1, "--seed", "s", "--rules", rules, "--time", 600
    handfoot("tune", bot, "--in-process", *flags)
    counts = list(map(int, (handfoot.folder / "counts").read_text().split()))
    assert max(counts) < 50 < len(counts)
