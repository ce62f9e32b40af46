"""Playing and replaying in a terminal."""

import json

from handfoot import DUEL, Game
from tests.commands import QUICK_RULES, wait_until
from tests.frames.games import eager_game
from tests.terminal.terminal import open_terminal


def shown(hand):
    """As the table spaces it."""
    return " ".join(card * hand[card] for card in dict.fromkeys(hand))


def test_a_game_between_bots_plays_to_its_end_and_leaves_the_last_table(handfoot):
    rules = handfoot.write("quick.toml", QUICK_RULES)
    flags = "--rules", rules, "--time", "600", "--pace", "60", "--out", "run"
    with open_terminal(handfoot.folder, "play", "greedy", "random", *flags) as terminal:
        assert "600.0 s" in terminal.wait_for("pace 60 s")
        terminal.press(*"+" * 13)
        screen = terminal.wait_for("exit 0 restored")
    assert "Stock" in screen and "Game over" in screen and "handfoot replay run" in screen


def test_people_who_share_a_terminal_see_a_hand_only_on_its_turn(handfoot):
    game = Game.from_seed("1", DUEL)
    game.apply("draw")
    hand = game.view().hand
    with open_terminal(
        handfoot.folder, "play", "ada=human", "bo=human", "--seed", "1", "--pace", "0"
    ) as terminal:
        assert shown(hand) not in terminal.wait_for("Pass the keyboard to ada")
        terminal.press("Enter")
        assert shown(hand) in terminal.wait_for("Your move")
        terminal.press("m 8 2, d 4", "Enter")
        assert shown(hand) in terminal.wait_for("the opening must be completed first")
        terminal.press("?")
        assert "ask K" not in terminal.wait_for("any key")
        terminal.press("Space")
        terminal.wait_for("3 decks with jokers")
        terminal.press("x", "m 8 x", "Enter", "d 5", "BSpace", "4", "Enter")
        screen = terminal.wait_for("Pass the keyboard to bo")
        assert "ada (seat 0) discards a four" in screen and "88X" in screen
        assert screen.count("▮") == 11 + 15
        terminal.press("C-c")
        terminal.wait_for("exit 130 restored")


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
