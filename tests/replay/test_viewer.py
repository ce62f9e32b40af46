"""Replaying in a terminal."""

import json

import pytest

from tests.commands import wait_until
from tests.frames.games import eager_game
from tests.terminal.terminal import open_terminal


def test_a_replay_steps_by_action_turn_and_round_and_leaves_its_snippet(handfoot):
    record = eager_game()
    handfoot.write("game.json", json.dumps(record.to_json(), indent=1))
    actions = record.rounds[0].actions
    second_turn = 1 + next(n for n, action in enumerate(actions) if action.startswith("discard"))
    with open_terminal(handfoot.folder, "replay", "game.json") as terminal:
        assert "back " in terminal.wait_for("q quit")
        for keys, step in [
            (["Right", "Right", "Left"], 1),
            (["Down"], second_turn),
            (["]"], len(actions) + 1),
            (["Left", "PPage"], 0),
        ]:
            terminal.press(*keys)
            terminal.wait_for(f"step {step}/")
        terminal.press("Right", "2")
        wait_until(lambda: terminal.wait_for("seat 2's view").count("▮") == 15 + 13 + 13)
        terminal.press("q")
        assert "position('game.json', game=1, step=1)" in terminal.wait_for("exit 0 restored")


@pytest.mark.slow
def test_without_spoilers_the_graph_and_the_caption_stop_at_the_step(handfoot):
    handfoot.write("game.json", json.dumps(eager_game().to_json()))
    with open_terminal(handfoot.folder, "replay", "game.json", "--no-spoilers") as terminal:
        screen = terminal.wait_for("% to win")
    graph = next(line for line in screen.splitlines() if "% to win" in line).split()[0]
    assert len(set(graph)) == 1 and "step 0/" not in screen
