"""House rules between the referee and real bots."""

import json

from handfoot import FAMILY_DUEL, Game, Record, Rules, play_game
from handfoot_bot import load
from tests.faults.unruly import unruly

RULES = 'preset = "family-duel"\nrounds = 2\nwilds = "half"\n'
BOT = """
    from handfoot import Bot
    from handfoot_bot import run

    class Eager(Bot):
        def act(self, view):
            assert "red" not in view.legal and view.us.threshold == (50, 90)[view.round]
            return view.legal[view.phase == "draw"]

    if __name__ == "__main__":
        run(Eager)
"""


def test_a_match_plays_the_same_game_as_the_engine_alone(handfoot):
    bot, rules = handfoot.write("eager.py", BOT), handfoot.write("rules.toml", RULES)
    handfoot("match", bot, bot, "--rules", rules, "--games", 2, "--seed", "s", "--time", 600, "--out", "run")
    record = Record.from_json(handfoot.records("run")[0])
    assert record.rules == Rules.from_json({"preset": "family-duel", "rounds": 2, "wilds": "half"})
    assert record.rounds == play_game([load(handfoot.folder / bot)] * 2, record.rules, seed="s").rounds
    assert {"red", "take"} <= {action for played in record.rounds for action in played.actions}


def test_a_bot_that_is_too_old_is_refused_before_any_game_and_told_what_to_update(handfoot):
    old, rules = unruly(handfoot.folder, "Fair"), handfoot.write("rules.toml", RULES)
    for command in (("match", old, "greedy", "--games", 2, "--out", "run"), ("check", old)):
        done = handfoot(*command, "--rules", rules, status=1)
        said = " ".join((done.stdout + done.stderr).split())
        assert "house rules (thresholds, take_cards" in said and "send rules_revision 2" in said
    assert not (handfoot.folder / "run").exists() or not handfoot.records("run")


def test_verify_and_replay_take_a_game_in_progress(handfoot):
    game = Game.from_seed("s", FAMILY_DUEL)
    game.apply("draw")
    file = handfoot.write("game.json", json.dumps(game.record().to_json()))
    assert handfoot("verify", file).stdout == "1 game follows the rules.\n1 game is not finished.\n"
    assert "The record stops here" in handfoot("replay", file).stdout
