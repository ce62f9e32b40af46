"""bot.toml, rules files and records as editors save them, and as nobody would."""

import json
import random
from dataclasses import replace

import pytest

from handfoot import DUEL, Game
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.errors import BrokenBotError, UsageError
from handfoot_harness.model.games import GameSpec
from handfoot_harness.model.rules_files import load_rules, rules_name
from handfoot_harness.referee.arena import ArenaOptions, open_arena
from handfoot_harness.store.record_files import read_records
from tests.faults.unruly import SHORT_DUEL, stored, unruly

MANIFEST = 'name = "ada"\nrun = ["true", "main.py"]\nbuild = "true -o bot"\nexclude = ["data/", "*.ckpt"]\n'
RULES = "players = 2\ndecks = 2\nhand_size = 11\nrounds = 1\n"

SAVED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "spaces": lambda text: (" " + text.replace("\n", " \t\n  ").replace(" = ", "\t=  ")).encode(),
}
TYPED = SAVED | {
    "capitals": lambda text: "".join(
        f"{key.title()}={value}\n" for key, value in (line.split(" = ") for line in text.splitlines())
    ).encode(),
    "hyphens in keys": lambda text: text.replace("hand_size", "hand-size").encode(),
}


@pytest.mark.parametrize("how", TYPED)
async def test_a_manifest_and_a_rules_file_mean_the_same_however_they_are_saved(tmp_path, how):
    (tmp_path / "rules.toml").write_bytes(TYPED[how](RULES))
    assert load_rules(tmp_path / "rules.toml") == replace(SHORT_DUEL, hand_size=11)

    (tmp_path / "bot/data").mkdir(parents=True)
    (tmp_path / "bot/data/big").touch()
    (tmp_path / "bot/bot.toml").write_bytes(TYPED[how](MANIFEST))
    bot = copy_bot(str(tmp_path / "bot"), tmp_path / "copies")
    async with open_arena() as arena:
        program = await arena.builder.program(bot)
    assert (bot.name, str(program.launch), program.build_log) == ("ada", "true main.py", "$ true -o bot\n")
    assert not (bot.folder / "data").exists()


def test_files_saved_on_windows_go_through_a_match_and_records_come_back_however_saved(handfoot):
    bot, path = unruly(handfoot.folder, "Fair"), handfoot.folder / "saved"
    (bot / "bot.toml").write_bytes(SAVED["UTF-16"]((bot / "bot.toml").read_text()))
    path.write_bytes(SAVED["UTF-16"](RULES))
    handfoot("match", bot, bot, *handfoot.quick, "--rules", path, "--games", 2, "--out", "run")
    assert {record.rules.hand_size for record in stored(handfoot.folder / "run")} == {11}

    text = handfoot("export", "run").stdout
    for save in SAVED.values():
        path.write_bytes(save(text))
        assert [value for _, value in read_records(str(path))] == list(map(json.loads, text.splitlines()))
    path.write_bytes(SAVED["UTF-16"](text))
    assert handfoot("verify", path).stdout == "2 games follow the rules.\n"


def test_a_misspelt_key_gets_the_nearest_right_one(handfoot):
    handfoot.write("bot/bot.toml", MANIFEST.replace("build", "biuld"))
    assert "unknown key 'biuld'. Did you mean 'build'?" in handfoot("check", "bot", status=2).stderr
    rules = handfoot.write("rules.toml", RULES.replace("decks", "deks"))
    assert "Did you mean 'decks'?" in handfoot("check", "random", "--rules", rules, status=2).stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [("", "sets nothing"), ('decks = "4"', "without quotes"), ("treshold = [50]", "thresholds")],
)
def test_a_rules_file_that_is_empty_or_wrong_is_refused(tmp_path, text, words):
    (tmp_path / "rules.toml").write_text(text)
    with pytest.raises(UsageError, match=words):
        load_rules(tmp_path / "rules.toml")


@pytest.mark.parametrize(("pattern", "words"), [("[z-a]", "character range"), ("*a" * 40 + "b", "wildcards")])
def test_an_exclude_pattern_that_is_invalid_or_would_take_for_ever_is_refused(tmp_path, pattern, words):
    (tmp_path / "bot.toml").write_text(f"run = 'true'\nexclude = ['{pattern}']")
    (tmp_path / ("a" * 100)).touch()
    with pytest.raises(UsageError, match=words):
        copy_bot(str(tmp_path), tmp_path / "copies")


PIECES = [
    *"[]{}\"'\\=,.#*?!/-_ \n\t\0é\u202e",
    *('""', "'''", "[[", "**", "[z-a]", "[!", "../", "\\u0000", "\\U0010ffff", "x" * 5000, "*a" * 40),
]
VALUES = [
    *("0", "-1", "1", "2", "4", "13", "20", "100", "9" * 30, "9" * 5000, "2.0", "nan", "inf", "0x2", "true"),
    *('"2"', '""', '" "', "[]", '[""]', "[1]", "[[]]", "{}", "2024-01-01", '"."', '"/"', '["true", "/"]'),
]


def mangled(text, keys, rng):
    lines = dict(line.split(" = ") for line in text.splitlines())
    for _ in range(rng.randrange(3)):
        words = json.dumps("".join(rng.choices([*PIECES, "a", "a", "true"], k=rng.randrange(5))))
        lines[rng.choice(keys)] = rng.choice([rng.choice(VALUES), rng.choice(VALUES), words, f"[{words}]"])
    text = "".join(f"{key} = {value}\n" for key, value in lines.items())
    if rng.random() < 0.3:
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(PIECES) + text[at + rng.randrange(3) :]
    data = bytearray(rng.choice([str.encode, *SAVED.values()])(text))
    if rng.random() < 0.1:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return data


@pytest.mark.parametrize("trials", [1000, pytest.param(10_000, marks=pytest.mark.slow)])
def test_a_mangled_rules_file_is_refused_briefly_or_can_be_dealt(tmp_path, trials):
    rng, path, accepted = random.Random(1), tmp_path / "rules.toml", 0
    for _ in range(trials):
        path.write_bytes(mangled(RULES, list(DUEL.to_json()), rng))
        try:
            rules = load_rules(path)
        except UsageError as error:
            assert str(path) in str(error) and len(str(error)) < 600
        else:
            assert Game(rules, GameSpec.from_seed("fuzz", rules).decks).legal
            accepted += 1
    assert trials / 10 < accepted < trials * 0.9


@pytest.mark.parametrize("trials", [200, pytest.param(1000, marks=pytest.mark.slow)])
async def test_a_mangled_manifest_is_refused_or_tried_but_never_a_traceback(tmp_path, trials):
    """No value is a program that does anything, so each bot ends at its manifest, its build or its start."""
    rng, folder, tried = random.Random(1), tmp_path / "bot", 0
    folder.mkdir()
    (folder / ("a" * 100)).touch()
    keys = ["name", "run", "build", "exclude", "exclude", "needs", "tcp", "language"]
    async with open_arena(ArenaOptions(cache=tmp_path / "cache")) as arena:
        for _ in range(trials):
            (folder / "bot.toml").write_bytes(mangled(MANIFEST, keys, rng))
            with pytest.raises((UsageError, BrokenBotError)) as raised:
                await arena.try_start(copy_bot(str(folder), tmp_path / "copies"))
            tried += raised.type is BrokenBotError
    assert trials / 10 < tried < trials * 0.9


def test_a_rules_file_may_start_from_a_preset(tmp_path):
    (tmp_path / "rules.toml").write_text('preset = "family"\nThresholds = [50, 100]\nfinal-discard = false\n')
    rules = load_rules(tmp_path / "rules.toml")
    assert rules == replace(load_rules("family"), thresholds=(50, 100), final_discard=False)
    assert rules_name(rules) == "family with thresholds [50, 100], final_discard false"
