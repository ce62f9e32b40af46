import asyncio
import json
from pathlib import Path

import numpy
import pytest

import handfoot_harness
from handfoot import Bot, Rules, verify
from handfoot_harness import HandfootError, play_match, play_tournament, position, read_results, resume

QUICK = {"rules": Rules(players=2, decks=2, rounds=1), "time": "600", "jobs": 1, "seed": "s"}


def test_a_match_from_python_is_the_commands_match(handfoot, tmp_path):
    results = play_match("greedy", "random", games=2, out=tmp_path / "run", **QUICK)
    assert (results.games, results.finished) == (2, True)
    assert (results.pairings[0].a, results.pairings[0].b) == ("greedy", "random")

    longer = resume(results.folder, games=4, jobs=1)
    assert longer.games == read_results(tmp_path / "run").games == 4
    assert json.loads(json.dumps(longer.to_json())) == handfoot.json("report", tmp_path / "run")

    handfoot("match", "greedy", "random", "--games", 4, "--seed", "s", "--out", "same", *handfoot.quick)
    assert [record.to_json() for record in longer.records()] == handfoot.records("same")
    for record in longer.records():
        verify(record, "s")


def test_a_tournament_plays_inside_a_running_asyncio_loop_as_in_a_notebook(tmp_path):
    async def cell():
        return play_tournament(
            ["a=greedy", "b=greedy", "random"], gauntlet=True, games=2, out=tmp_path / "run", **QUICK
        )

    results = asyncio.run(cell())
    assert [(pairing.a, pairing.b) for pairing in results.pairings] == [("a", "b"), ("a", "random")]


def test_numbers_work_where_the_command_line_takes_them(tmp_path):
    flags = QUICK | {"seed": 7, "time": 600, "games": numpy.int64(2), "anchor": ["random", numpy.float32(5)]}
    report = play_match("greedy", "random", out=tmp_path / "run", **flags).to_json()
    assert (report["seed"], report["games"], report["anchor"]) == ("7", 2, "random")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("games", "10"), ("games", 2.5), ("games", float("nan")), ("batch", "2"), ("jobs", [1])],
        *[("seed", b"s"), ("time", (20, 0.1)), ("move_time", "1"), ("start_time", "1"), ("within", "200")],
        *[("rules", {"players": 2}), ("anchor", "greedy=1000"), ("anchor", ("greedy", "1000"))],
        *[("sprt", "0,20"), ("sprt", 20), ("sprt", (0, "20")), ("cluster", 8786), ("out", 1)],
        *[("sandbox", "no"), ("until_sure", "no"), ("skip_broken", "no"), ("build_network", "no")],
    ],
)
def test_a_flag_of_the_wrong_type_is_named(name, value, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TypeError, match=f"{name}.* needs .*, not "):
        play_match("greedy", "random", **{name: value})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: play_match(Bot, "random"), "a needs the path of a bot's file"),
        (lambda: play_tournament(["random", None]), "each of bots needs"),
        (lambda: play_tournament(Path("bots")), "bots needs a list"),
        (lambda: resume("run", games="4"), "games needs a whole number"),
        (lambda: read_results(None), "folder needs a path"),
        (lambda: position("run", step="4"), "step needs a whole number"),
        (lambda: position("run", game="1"), "game needs a whole number"),
        (lambda: position(None), "source needs a path"),
    ],
)
def test_another_argument_of_the_wrong_type_is_named(call, words):
    with pytest.raises(TypeError, match=words):
        call()


def test_mistakes_raise_and_leave_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(HandfootError, match="Did you mean 'greedy'"):
        play_match("gredy", "random")
    with pytest.raises(TypeError, match="unknown argument 'game'"):
        play_match("greedy", "random", game=2)
    with pytest.raises(TypeError, match="a list of bots"):
        play_tournament("greedy")
    with pytest.raises(HandfootError, match="is not a folder"):
        read_results("nowhere")
    assert not list(tmp_path.glob("runs/*"))


def test_every_public_name_loads_and_no_other_does():
    for name in handfoot_harness.__all__:
        assert getattr(handfoot_harness, name).__name__ == name
    assert not hasattr(handfoot_harness, "create_run")
