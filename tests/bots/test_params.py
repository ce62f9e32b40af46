import json

import pytest

from handfoot_harness.bots.sources import copy_bot
from handfoot_harness.errors import UsageError

BOT = """
import os
from handfoot_bot import Bot, param, run

COUNT = param("count", 4, min=0, max=12)

class Mine(Bot):
    def on_game_start(self, *_):
        print("count", COUNT, os.environ.get("HANDFOOT_PARAMS"))

    def act(self, view):
        return view.legal[-1]

run(Mine)
"""


def other_language(handfoot):
    handfoot.write("other/bot.toml", 'run = ["./bot"]\n[params]\nrisk = { default = 0.5, min = 0, max = 1 }')
    return handfoot.folder / "other"


def printed(handfoot, name):
    return (handfoot.folder / "run" / "logs" / f"{name}.log").read_text()


@pytest.mark.parametrize("mode", [[], ["--in-process"]])
def test_values_reach_the_bot_are_reported_and_survive_resume(handfoot, mode):
    bot = handfoot.write("mine.py", BOT)
    flags = "--out", "run", *handfoot.quick, *mode
    assert "low has count=2" in handfoot("match", f"low={bot}:count=2", bot, "--games", 2, *flags).stdout
    assert handfoot.json("resume", "run", "--games", 4, *mode)["params"] == {"low": {"count": 2}}
    assert printed(handfoot, "low").count('count 2 {"count": 2}') == 4
    assert printed(handfoot, "mine").count("count 4 None") == 4


def test_variants_share_one_build_and_get_the_defaults_of_bot_toml(handfoot):
    handfoot.write("built/main.py", BOT)
    handfoot.write(
        "built/bot.toml",
        f"""
        run = ["python", "main.py"]
        build = ["sh", "-c", "echo built >> '{handfoot.folder}/builds'"]
        [params]
        risk = {{ default = 0.5, min = 0, max = 1 }}
        bold = false
        """,
    )
    handfoot("match", "a=built:risk=1", "b=built:bold=yes", "--games", 2, "--out", "run", *handfoot.quick)
    assert (handfoot.folder / "builds").read_text() == "built\n"
    assert '{"risk": 1.0, "bold": false}' in printed(handfoot, "a")
    assert '{"bold": true, "risk": 0.5}' in printed(handfoot, "b")


@pytest.mark.parametrize(
    ("command", "values", "message"),
    [
        ("match", "cont=2", "mine: it has no parameter 'cont'. Did you mean 'count'?"),
        ("play", "count=13", "mine: count must be a whole number from 0 to 12, not '13'."),
    ],
)
def test_a_wrong_value_is_refused_before_any_game(handfoot, command, values, message):
    bot = handfoot.write("mine.py", BOT)
    assert message in handfoot(command, f"{bot}:{values}", "greedy", "--out", "run", status=2).stderr
    assert not (handfoot.folder / "run").exists()


def test_check_fails_a_wrong_value(handfoot):
    bot = handfoot.write("mine.py", BOT)
    assert "Did you mean 'count'?" in handfoot("check", f"{bot}:cont=2", status=1).stdout


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("risc=1", "Did you mean 'risk'"),
        ("risk=2", "a number from 0 to 1"),
        ("risk=1,risk=0", "set twice"),
        ("risk=1,bold", "'bold' does not set a parameter"),
    ],
)
def test_values_are_checked_against_bot_toml_without_running_the_bot(handfoot, values, message):
    with pytest.raises(UsageError, match=message):
        copy_bot(f"{other_language(handfoot)}:{values}", handfoot.folder / "store")


def test_other_values_give_another_hash_and_a_copy_keeps_its_values(handfoot):
    bot, store = other_language(handfoot), handfoot.folder / "store"
    copies = [copy_bot(f"{bot}{values}", store) for values in ("", ":risk=0", ":risk=1")]
    assert len({copy.hash for copy in copies}) == 3
    assert copy_bot(str(copies[1].folder), store).hash == copies[1].hash
    assert json.loads((copies[1].folder / "handfoot-params.json").read_text()) == {"risk": 0}


@pytest.mark.parametrize(("written", "name"), [("odd:count=2.py", "odd-count-2"), ("x=odd:count=2.py", "x")])
def test_a_path_that_exists_is_not_read_as_values(handfoot, monkeypatch, written, name):
    monkeypatch.chdir(handfoot.folder)
    handfoot.write("odd:count=2.py", BOT)
    copy = copy_bot(written, handfoot.folder / "store")
    assert copy.name == name
    assert not (copy.folder / "handfoot-params.json").exists()
