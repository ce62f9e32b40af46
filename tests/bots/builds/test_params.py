import json

import pytest

from handfoot_bot import load
from handfoot_harness.bots.sources.bot_argument import copy_bot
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


@pytest.mark.slow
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
        bold = {{ default = false }}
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
        ("risk", "write BOT:name=value,name=value"),
        ("risk=1:bold=2", "write BOT:name=value,name=value"),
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


def python_folder(handfoot, code, table):
    handfoot.write("both/main.py", code)
    handfoot.write("both/bot.toml", f'run = "python main.py"\n[params]\n{table}')
    return handfoot.folder / "both"


def test_values_are_stored_and_reported_in_their_declared_types(handfoot):
    bot = handfoot.write(
        "mine.py", BOT.replace("COUNT =", 'param("r", 0.5), param("f", False), param("s", "a")\nCOUNT =')
    )
    bots = f"a={bot}:r=0.10,f=yes,s=1", f"b={bot}:r=0.1,f=true,s=1"
    result = handfoot.json("match", *bots, "--games", 2, "--out", "run", "--in-process", *handfoot.quick)
    assert result["params"] == {name: {"r": 0.1, "f": True, "s": "1"} for name in "ab"}
    assert len(list((handfoot.folder / "run" / "bots").iterdir())) == 1
    other, store = other_language(handfoot), handfoot.folder / "store"
    assert copy_bot(f"{other}:risk=0.10", store).hash == copy_bot(f"{other}:risk=0.1", store).hash


def test_a_bot_with_too_many_parameters_is_told_the_limit(handfoot):
    bot = handfoot.write(
        "many.py", BOT.replace("COUNT =", '[param(f"p{n}", 1) for n in range(100)]\nCOUNT =')
    )
    ended = handfoot("match", f"{bot}:count=2", "greedy", status=2)
    assert "declares 101 parameters, and the limit is 100" in ended.stderr


def test_a_setting_below_the_table_is_told_to_move(handfoot):
    with pytest.raises(UsageError, match=r"Move its line above \[params\]"):
        copy_bot(str(python_folder(handfoot, BOT, 'exclude = "secret/"')), handfoot.folder / "store")


def test_a_folder_with_the_name_of_the_values_file_is_refused(handfoot):
    (other_language(handfoot) / "handfoot-params.json").mkdir()
    with pytest.raises(UsageError, match="Rename that folder"):
        copy_bot(str(handfoot.folder / "other"), handfoot.folder / "store")


@pytest.mark.parametrize(
    ("first_line", "message"),
    [("import os; os.environ['HANDFOOT_PARAMS']", "count must be"), ("1 / 0", "ZeroDivisionError")],
)
def test_a_listing_has_the_defaults_of_bot_toml_and_shows_its_failure(handfoot, first_line, message):
    python_folder(handfoot, first_line + BOT, "risk = { default = 1 }")
    assert message in handfoot("match", "both:count=13", "greedy", status=2).stderr


def test_code_and_bot_toml_must_agree_on_a_parameter(handfoot):
    bot = python_folder(handfoot, BOT, "count = { default = 5, min = 0, max = 12 }")
    assert "count in different ways" in handfoot("match", bot, "greedy", status=2).stderr
    with pytest.raises(ValueError, match="count in different ways"):
        load(bot)


def test_skip_broken_leaves_out_a_bot_whose_values_cannot_be_checked(handfoot):
    bot = handfoot.write("mine.py", "import os; os.environ['HANDFOOT_TOKEN']" + BOT)
    flags = "--skip-broken", "--games", 2, *handfoot.quick
    result = handfoot.json("tournament", f"{bot}:cont=1", "greedy", "random", *flags)
    assert {row["name"] for row in result["standings"]} == {"greedy", "random"}
