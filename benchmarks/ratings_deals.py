"""Real deals for the ratings benchmarks: `steady` against copies of itself, each with one habit changed."""

import hashlib
import inspect
import json
import random
import runpy
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from numpy.typing import NDArray

from handfoot import play_game
from handfoot.native.evaluator.internal import game_luck

STEADY_SOURCE = Path(__file__).parent.parent / "sample_bots" / "steady" / "main.py"

with mock.patch("handfoot_bot.run"):
    Steady = runpy.run_path(str(STEADY_SOURCE))["Steady"]


class SpendsWilds(Steady):
    def wants_to_spend_wild(self, view, lay):
        return True


class TakesOnlyLargePiles(Steady):
    def wants_pile(self, view):
        return len(view.pile) >= 8 and super().wants_pile(view)


class PassesOnePile(Steady):
    """Plays many deals exactly as `steady` does, which gives the heaviest tails."""

    def wants_pile(self, view):
        return len(view.pile) != 12 and super().wants_pile(view)


class Strays(Steady):
    """Makes a random move in one position of a hundred."""

    def act(self, view):
        rng = random.Random(f"{view.hand} {view.pile} {view.legal}")
        return rng.choice(view.legal) if rng.random() < 0.01 else super().act(view)


COPIES = {
    "spends wilds at once": SpendsWilds,
    "strays in 1% of its moves": Strays,
    "takes only large piles": TakesOnlyLargePiles,
    "passes piles of exactly 12": PassesOnePile,
}


def real_deals(copy: str, deals: int) -> NDArray[np.int64]:
    """Return the margin and the luck of `steady`, indexed by deal, game and those two.

    They are kept in the temporary folder.
    """
    bot = COPIES[copy]
    key = hashlib.sha256(STEADY_SOURCE.read_bytes() + inspect.getsource(bot).encode()).hexdigest()[:16]
    kept = Path(tempfile.gettempdir(), f"handfoot-deals-{key}.json")
    played = json.loads(kept.read_text()) if kept.exists() else []
    for deal in range(len(played), deals):
        records = (play_game(bots, seed=copy, deal=deal) for bots in ([Steady, bot], [bot, Steady]))
        played.append(
            [
                [side * (record.totals[0] - record.totals[1]), side * round(game_luck(record))]
                for side, record in zip((1, -1), records, strict=True)
            ]
        )
    kept.write_text(json.dumps(played))
    return np.array(played[:deals])
