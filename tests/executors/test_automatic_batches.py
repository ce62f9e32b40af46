"""A long run batches by itself, and stores the same games as with `--batch 1`."""

import pytest

from tests.executors.test_shortcuts import log_of, write_bot

# The bot counts its games in play in a file, because a global would forbid batches.
BOT_TOP = """
def mark(text):
    with open({marks!r}, "a") as file:
        file.write(f"{{os.getpid()}} {{text}}\\n")
"""
UNGUARDED = 'os.environ.pop("HANDFOOT_GUARD_BATCHES", None)  # as in a language without the kit\n'


def counting_bot(handfoot, top="", start="pass", act="pass", end="pass"):
    top = BOT_TOP.format(marks=str(handfoot.folder / "marks")) + top
    return write_bot(handfoot, "mine", top, f"mark(1); {start}", act, f"mark(-1); {end}")


def largest_batch(handfoot):
    playing, largest = {}, 0
    for line in (handfoot.folder / "marks").read_text().splitlines():
        process, change = line.split()
        playing[process] = playing.get(process, 0) + int(change)
        largest = max(largest, playing[process])
    return largest


def play_both_ways(handfoot, bot, *flags, rival="greedy"):
    """Check that leaving out `--batch 1` changes no record. Return those, and what the user was told."""
    match = ("match", bot, rival, *handfoot.quick, "--games", 100, "--seed", "s", *flags)
    handfoot(*match, "--batch", 1, "--out", "reference")
    assert largest_batch(handfoot) == 1
    remarks = handfoot(*match, "--out", "run").stderr
    records = handfoot.records("run")
    assert records == handfoot.records("reference")
    return records, remarks


@pytest.mark.slow
def test_quick_bots_are_batched_and_no_process_sees_a_deal_twice(handfoot):
    start = "name = f'{os.getpid()}-{self.rng.random()}'; open(name, 'x').close()"
    records, remarks = play_both_ways(handfoot, counting_bot(handfoot, start=start), "--games", 200)
    assert largest_batch(handfoot) == 64
    assert not any("forfeit" in record for record in records)
    assert remarks == ""


@pytest.mark.slow
def test_a_bot_in_any_language_that_mixes_up_its_games_is_found_by_the_replay(handfoot):
    bot = counting_bot(handfoot, UNGUARDED + "last = [None]", "last[0] = self", "self.rng = last[0].rng")
    _, remarks = play_both_ways(handfoot, bot)
    assert largest_batch(handfoot) == 4
    assert remarks.startswith("mine plays one game at a time")
    assert "differently in a batch" in " ".join(remarks.split())


@pytest.mark.slow
def test_a_global_that_changes_only_in_rare_games_changes_no_record(handfoot):
    start = "self.rng.random() < 0.04 and bold.append(1)"
    bot = counting_bot(handfoot, "bold = []", start, "if bold: return view.legal[0]", "bold.clear()")
    _, remarks = play_both_ways(handfoot, bot)
    assert largest_batch(handfoot) >= 32, "the replayed games must not be enough to find it"
    assert "it changes something in `bold`" in " ".join(remarks.split())


@pytest.mark.slow
def test_a_batch_does_not_hide_a_rare_timeout(handfoot):
    start = "self.is_slow = self.rng.random() < 0.02"
    act = "time.sleep(3 * self.is_slow); self.is_slow = False"
    records, _ = play_both_ways(handfoot, counting_bot(handfoot, "import time", start, act), "--move-time", 2)
    assert largest_batch(handfoot) >= 32
    assert any("forfeit" in record for record in records)


@pytest.mark.slow
def test_a_bot_that_prints_keeps_a_log_for_each_game(handfoot):
    play_both_ways(handfoot, counting_bot(handfoot, start="print(self.rng.random())"))
    assert log_of(handfoot, "mine") == log_of(handfoot, "mine", "reference")


@pytest.mark.slow
def test_a_bot_with_much_memory_for_each_game_gets_small_batches(handfoot):
    bot = counting_bot(handfoot, start="self.table = b'x' * 20 * 2**20")
    handfoot("match", bot, "greedy", *handfoot.quick, "--games", 100)
    assert 4 <= largest_batch(handfoot) <= 12


@pytest.mark.parametrize(
    ("act", "games"), [("pass", 20), pytest.param("time.sleep(0.04)", 100, marks=pytest.mark.slow)]
)
def test_short_runs_and_slow_bots_replay_nothing(handfoot, act, games):
    bot = counting_bot(handfoot, "import time", act=act)
    rules = handfoot.write("tiny.toml", "players = 2\ndecks = 2\nrounds = 1\nhand_size = 20")
    handfoot("match", bot, "greedy", *handfoot.quick, "--rules", rules, "--games", games, "--jobs", 4)
    assert largest_batch(handfoot) == 1


@pytest.mark.slow
def test_a_stopping_rule_decides_at_the_same_deal(handfoot):
    bot = counting_bot(handfoot, act="if self.rng.random() < 0.9: return view.legal[0]")
    records, _ = play_both_ways(handfoot, bot, "--games", 2000, "--until-sure", "--within", 300)
    assert largest_batch(handfoot) >= 32
    assert len(records) < 2000


@pytest.mark.slow
@pytest.mark.parametrize("flags", [["--sandbox"], ["--cluster", "local"]])
def test_the_kit_watches_globals_in_the_sandbox_and_on_a_cluster(handfoot, flags):
    bot = write_bot(handfoot, "mine", "games = 0", "global games; games += 1")
    remarks = handfoot("match", bot, "greedy", *handfoot.quick, "--games", 100, *flags).stderr
    assert "it changes `games`" in " ".join(remarks.split())


@pytest.mark.slow
def test_a_resumed_run_and_a_tuning_batch_too(handfoot):
    bot = counting_bot(handfoot, "from handfoot_bot import param\nparam('x', 0, min=0, max=9)")
    handfoot("match", bot, "greedy", *handfoot.quick, "--games", 2, "--out", "run")
    handfoot("resume", "run", "--games", 110, "--jobs", 1)
    assert largest_batch(handfoot) >= 32
    (handfoot.folder / "marks").unlink()
    # Only the final test has a pairing long enough to batch. A search that ends at the default has none.
    handfoot("tune", bot, *handfoot.quick, "--games", 130, "--seed", "fb26e4b152a37c341aa23eeb04600c99")
    assert largest_batch(handfoot) > 4
