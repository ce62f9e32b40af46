"""A stored game that breaks the rules gets a message that says where, from every command that replays it."""

from dataclasses import replace

import pytest

from handfoot import Action
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.store.games import GameStore
from handfoot_harness.store.packing import pack
from tests.commands import Handfoot


def wrong_score(played_round):
    return replace(played_round, scores=(played_round.scores[0] + 100, played_round.scores[1]))


def illegal_action(played_round):
    return replace(played_round, actions=(Action("yes"), *played_round.actions[1:]))


@pytest.fixture(scope="module", params=[wrong_score, illegal_action])
def broken(request, tmp_path_factory):
    with Handfoot(tmp_path_factory.mktemp("broken")) as handfoot:
        handfoot(
            "match", "random", "greedy", *handfoot.quick, "--games", 2, "--no-adjust-luck", "--out", "run"
        )
        with GameStore.open(handfoot.folder / "run", write=True) as store:
            record = store.game(2).record
            _, play = pack(PlayedGame(replace(record, rounds=(request.param(record.rounds[0]),))))
            with store.database.transaction() as connection:
                connection.execute(
                    "UPDATE records SET play = ? WHERE id = (SELECT id FROM games WHERE number = 2)", [play]
                )
        yield handfoot


@pytest.mark.parametrize("command", [["review"], ["review", "--game", 2], ["replay", "--game", 2]])
def test_it_is_neither_reviewed_nor_replayed(broken, command):
    said = broken(*command, "run", status=1).stderr
    assert said.startswith("handfoot: ") and "round 0" in said


@pytest.mark.slow
@pytest.mark.parametrize("command", [["report"], ["report", "--adjust-luck"], ["export", "--legal"]])
def test_no_command_ends_in_a_traceback(broken, command):
    ended = broken(*command, "run", status=None)
    assert "Traceback" not in ended.stderr
    assert ended.returncode == 0 or "breaks the rules" in ended.stderr
