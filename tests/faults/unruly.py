"""Write bots that misbehave in one of the ways in unruly_bot.py, and set up games for them."""

import json
from dataclasses import replace
from pathlib import Path

import psutil

from handfoot import DUEL
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.model.games import GameSpec
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.store.games import GameStore

SHORT_DUEL = replace(DUEL, decks=2, rounds=1)
PATIENT = TimeControl(600, 0)
_PROGRAM = Path(__file__).with_name("unruly_bot.py")


def unruly(folder, habit, value=""):
    """Writes a bot called `habit` in `folder`, and returns its path."""
    bot = folder / habit
    bot.mkdir(parents=True, exist_ok=True)
    (bot / "bot.toml").write_text(f"run = {json.dumps(['python', str(_PROGRAM), habit, str(value)])}")
    return bot


def copied(folder, habit, value=""):
    return copy_bot(str(unruly(folder, habit, value)), folder / "copies")


def game_spec(deal=0, rules=SHORT_DUEL):
    return GameSpec.from_seed("faults", rules, number=deal + 1, deal=deal)


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def alive(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_alive, processes))


def stored(run):
    """The run's records, without the bots' hashes, which depend on the test's folder."""
    with GameStore.open(run) as store:
        return [replace(record, hashes=None) for record in store.records()]
