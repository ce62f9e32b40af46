"""Games to watch: a table's events made in this process, and a real match that waits for the test."""

import random
from dataclasses import replace
from functools import cache

from handfoot import Game, Rules
from handfoot_harness.live.run_address import find_socket
from handfoot_harness.model.games import GameEnded, GameSpec, GameStarted, Moved, Note, PlayedGame
from handfoot_harness.model.time_control import TimeControl
from tests.commands import wait_until
from tests.frames.games import Eager

NOTE = "keeping the kings"
TWO_ROUNDS = Rules(rounds=2)

_WAITER = """
    import os, time
    from handfoot_bot import Bot, run

    class Waiter(Bot):
        has_moved = False

        def act(self, view):
            while self.has_moved and not os.path.exists({gate!r}):
                time.sleep(0.02)
            if not self.has_moved:
                self.note({note!r})
            self.has_moved = True
            return view.legal[-1]

    run(Waiter)
"""


@cache
def table_events(number=1, names=("ada", "bo"), note=NOTE, rules=TWO_ROUNDS):
    """The third action of the game has the note."""
    spec, seats = GameSpec.from_seed("live", rules, number=number), (names * 2)[: rules.players]
    game, bot, moves = Game(rules, spec.decks), Eager(), []
    bot.rng = random.Random(number)
    while not game.is_over:
        action = bot.act(game.view())
        moves.append(Moved(number, game.to_act, [action], note if len(moves) == 2 else "", 12.5))
        game.apply(action)
    record = replace(game.record(), game=number, seats=seats, pairing="0-1", deal=number, swapped=False)
    played = PlayedGame(record, notes=(Note(2, moves[2].seat, note),))
    return GameStarted(spec, seats, TimeControl()), *moves, GameEnded(played)


class HeldMatch:
    """Two games in the folder `run`. The first stands still after one answer of each bot, until `release`."""

    def __init__(self, handfoot, *flags, note=NOTE):
        self._gate, self.folder = handfoot.folder / "gate", handfoot.folder / "run"
        bot = handfoot.write("ada.py", _WAITER.format(gate=str(self._gate), note=note))
        flags = *handfoot.quick, "--games", 2, "--seed", "held", "--out", "run", *flags
        self.process = handfoot.start("match", bot, f"bo={bot}", *flags)
        wait_until(lambda: find_socket(self.folder))

    def release(self):
        self._gate.touch()
