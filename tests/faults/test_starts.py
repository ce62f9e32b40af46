"""Bots that cannot start, and bots whose files are awkward."""

import sys

import pytest
import trio

from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import ArenaOptions, open_arena
from tests.faults.unruly import PATIENT, copied, game_spec, stored, unruly

MAIN = """
from engine import choose
from handfoot_bot import Bot, run

class Mine(Bot):
    def act(self, view):
        return choose(view)

run(Mine)
"""


def written(folder, files):
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return copy_bot(str(folder), folder.parent / "copies")


def test_a_bot_that_exits_at_once_stops_the_run_before_any_game(handfoot):
    bot = unruly(handfoot.folder, "ExitsAtOnce")
    ended = handfoot("match", bot, "random", *handfoot.quick, "--out", "run", status=1)
    for words in (
        "ExitsAtOnce cannot start",
        "status 1",
        "unruly_bot.py ExitsAtOnce",
        "| no model file here",
    ):
        assert words in ended.stderr
    assert not ended.stdout and not (handfoot.folder / "run").exists()


@pytest.mark.slow
def test_skip_broken_plays_on_without_it(handfoot):
    bots = [unruly(handfoot.folder, habit) for habit in ("Fair", "ExitsAtOnce", "Passive")]
    ended = handfoot("tournament", *bots, *handfoot.quick, "--games", 2, "--skip-broken", "--out", "run")
    assert "Leaving out ExitsAtOnce" in ended.stderr
    seats = [record.seats for record in stored(handfoot.folder / "run")]
    assert seats == [("Fair", "Passive"), ("Passive", "Fair")]


async def test_a_bot_that_never_connects_is_given_up_on(tmp_path):
    files = {"bot.toml": "run = ['sh', '-c', 'echo still loading; sleep 600']"}
    async with open_arena(ArenaOptions(start_seconds=1)) as arena:
        with pytest.raises(BrokenBotError, match=r"did not connect .* within 1 s\.\n  command: sh -c"):
            await arena.try_start(written(tmp_path / "bot", files))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (
            {"bot.toml": "run = './a'\nbuild = 'sh -c \"echo no main; exit 4\"'"},
            ["status 4", "sh -c", "| no main"],
        ),
        ({"bot.toml": "run = 'no-such-runtime main.x'"}, ["'no-such-runtime', which is not on the PATH"]),
        ({"bot.toml": "run = ['python main.py']"}, ["one word in each pair of quotes"]),
        ({"bot.toml": "run = './missing'"}, ["No such file", "command: ./missing"]),
        ({"bot.toml": "run = './go'", "go": "#!/no/such/python\n"}, ["its first line names /no/such/python"]),
        ({"bot.toml": "run = './go'", "go": "print(1)\n"}, ["no #! line"]),
        ({"bot.toml": "run = ['sh', '-c', 'kill -SEGV $$']"}, ["signal 11 (Segmentation fault"]),
    ],
    ids=["build", "runtime", "unsplit", "file", "interpreter", "no interpreter", "signal"],
)
async def test_a_failure_to_build_or_start_names_its_cause(tmp_path, files, words):
    async with open_arena() as arena:
        with pytest.raises(BrokenBotError) as raised:
            await arena.try_start(written(tmp_path / "bot", files))
    assert all(each in str(raised.value) for each in words), raised.value


async def test_a_bot_with_an_awkward_path_a_windows_script_and_its_own_engine_plays(tmp_path):
    files = {
        "bot.toml": 'run = "./démarrer.sh"\r\n',
        "démarrer.sh": f'\ufeff#!/bin/sh\r\nexec "{sys.executable}" "mon bot.py"\r\n',
        "mon bot.py": MAIN.replace("\n", "\r\n"),
        "engine.py": "def choose(view):\n    return view.legal[0]\n",
    }
    bot = written(tmp_path / "Zoë's bots" / "café crème", files)
    async with open_arena() as arena:
        [played] = await arena.play([bot, copied(tmp_path, "Fair")], [game_spec()], PATIENT)
    assert played.record.forfeit is None
    assert played.record.seats == ("caf--cr-me", "Fair")


@pytest.mark.slow
async def test_no_clock_runs_while_a_hundred_others_start(tmp_path):
    bot, games = copied(tmp_path, "Fair"), []

    async def play(deal):
        games.extend(await arena.play([bot, bot], [game_spec(deal)], TimeControl(0, 3, move=3)))

    async with open_arena() as arena, trio.open_nursery() as nursery:
        for deal in range(51):
            nursery.start_soon(play, deal)
    assert [played.record.forfeit for played in games] == [None] * 51
