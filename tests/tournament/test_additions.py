"""`resume --add`, with real bots."""

import shutil
import signal

import pytest

from handfoot_harness import HandfootError, play_match, play_tournament, read_results, resume
from handfoot_harness.store.games import GameStore
from tests.commands import QUICK_RULES, wait_until

BOT = """
    from handfoot_bot import Bot, param, run

    WEIGHT = param("weight", 0.5)

    class Mine(Bot):
        def act(self, view):
            return view.legal[{choice}]

    run(Mine)
"""
PAUSING_BOT = """
    import itertools, pathlib, time
    from handfoot_bot import Bot, run

    FOLDER, SEATS = pathlib.Path({folder!r}), itertools.count()

    def pause_if_due():
        if next(SEATS) == {seats}:
            while (FOLDER / "pause").exists():
                (FOLDER / "paused").touch()
                time.sleep(0.05)

    class Late(Bot):
        def __init__(self):
            pause_if_due()

        def act(self, view):
            return view.legal[-1]

    pause_if_due()
    run(Late)
"""


@pytest.fixture
def quick(handfoot, monkeypatch):
    monkeypatch.chdir(handfoot.folder)
    handfoot.write("mine.py", BOT.format(choice=0))
    return {"rules": handfoot.write("quick.toml", QUICK_RULES), "jobs": 1, "time": 600, "seed": "s"}


def stored(folder):
    with GameStore.open(folder) as store:
        return store.settings(), list(store.rows()), sorted((folder / "bots").iterdir())


def test_a_new_version_plays_only_its_own_games_on_the_gauntlets_deals(handfoot, quick):
    first = play_tournament(["random", "mine.py"], gauntlet=True, games=4, out="run", **quick)
    before = stored(first.folder)
    resume("run", add=["mine.py", "other=mine.py"], jobs=1)
    assert stored(first.folder) == before

    handfoot.write("mine.py", BOT.format(choice=-1))
    added = resume("run", add=["mine.py", "mine.py:weight=0.10", "mine.py:weight=0.1"], jobs=1)
    assert stored(first.folder)[1][:4] == before[1]
    assert [(one["name"], one["previous"]) for one in added.versions] == [
        ("mine", None),
        ("mine-2", "mine"),
        ("mine-3", "mine-2"),
    ]
    assert added.versions[2]["verdict"] == "identical"
    assert added.to_json()["params"] == {"mine-3": {"weight": 0.1}}
    records = list(added.records())
    assert [record.game for record in records] == list(range(1, 13))
    assert len({record.rounds[0].deck for record in records}) == 2


def test_an_addition_that_fails_changes_nothing(handfoot, quick):
    folder = play_match("mine.py", "random", games=2, out="run", **quick).folder
    before = stored(folder)
    for wrong in (handfoot.write("broken.py", "1 / 0"), "missing.py", "mine.py:wait=1"):
        with pytest.raises(HandfootError):
            resume("run", add=["greedy", wrong], games=10, jobs=1)
        assert stored(folder) == before
    with pytest.raises(TypeError, match="a list of bots"):
        resume("run", add="greedy")


def test_a_match_that_has_stopped_keeps_its_games_and_becomes_a_round_robin(quick):
    match = play_match("mine.py", "mine.py", until_sure=True, within=9000, out="run", **quick)
    before = stored(match.folder)[1]
    added = resume("run", add=["random"], jobs=1)
    assert (added.finished, [pairing.games for pairing in added.pairings]) == (True, [match.games] * 3)
    assert stored(match.folder)[1][: match.games] == before


@pytest.mark.slow
@pytest.mark.parametrize("seats_before_kill", [0, 2], ids=["while it starts", "while it plays"])
def test_a_kill_loses_nothing_and_the_same_command_finishes_the_run(handfoot, quick, seats_before_kill):
    folder = play_match("mine.py", "random", games=4, batch=1, out="run", **quick).folder
    before = stored(folder)[1]
    shutil.copytree("run", "unbroken")
    handfoot.write("late.py", PAUSING_BOT.format(folder=str(handfoot.folder), seats=seats_before_kill))
    command = ("resume", "run", "--add", "late.py", "--jobs", 1)

    pause = handfoot.folder / "pause"
    pause.touch()
    process = handfoot.start(*command)
    try:
        wait_until((handfoot.folder / "paused").exists)
        wait_until(lambda: len(stored(folder)[1]) > 4 or not seats_before_kill)
        process.send_signal(signal.SIGKILL)
        process.wait()
    finally:
        pause.unlink()
    kept = stored(folder)[1]
    assert kept[:4] == before and len(kept) < 12

    handfoot(*command)
    assert set(kept) <= set(stored(folder)[1])
    unbroken = resume("unbroken", add=["late.py"], jobs=1)
    assert list(read_results("run").records()) == list(unbroken.records())
    assert unbroken.games == 12
