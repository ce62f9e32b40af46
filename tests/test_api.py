import asyncio
import json

import pytest

import handfoot_harness
from handfoot import Rules, verify
from handfoot_harness import HandfootError, play_match, play_tournament, read_results, resume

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
