"""Real deals for the ratings benchmarks: `steady` against copies of itself, each with one habit changed."""

import hashlib
import json
import runpy
import tempfile
from pathlib import Path
from unittest import mock

from handfoot import play_game

STEADY_SOURCE = Path(__file__).parent.parent / "sample_bots" / "steady" / "main.py"
SOURCES = STEADY_SOURCE.read_bytes() + Path(__file__).read_bytes()

with mock.patch("handfoot_bot.run"):
    Steady = runpy.run_path(str(STEADY_SOURCE))["Steady"]


class SpendsWilds(Steady):
    def wants_to_spend_wild(self, view, lay):
        return True


class BreaksPairs(Steady):
    def cost_of_discard(self, view, card):
        cost = super().cost_of_discard(view, card)
        return cost - 10 * (view.hand[card] - 1) if card.is_natural else cost


class NeverTakesThePile(Steady):
    def wants_pile(self, view):
        return False


class TakesOnlyLargePiles(Steady):
    def wants_pile(self, view):
        return len(view.pile) >= 8 and super().wants_pile(view)


class PassesOnePile(Steady):
    """Plays many deals exactly as `steady` does, which gives the heaviest tails."""

    def wants_pile(self, view):
        return len(view.pile) != 12 and super().wants_pile(view)


WEAKENED = {
    "spends wilds at once": SpendsWilds,
    "breaks pairs to discard": BreaksPairs,
    "never takes the pile": NeverTakesThePile,
}
COPIES = {
    **WEAKENED,
    "takes only large piles": TakesOnlyLargePiles,
    "passes piles of exactly 12": PassesOnePile,
}


def real_margins(copy: str, deals: int) -> list[list[int]]:
    """The margins of `steady` in both games of each deal. They are kept in the temporary folder."""
    key = hashlib.sha256(SOURCES + copy.encode()).hexdigest()[:16]
    kept = Path(tempfile.gettempdir(), f"handfoot-margins-{key}.json")
    margins = json.loads(kept.read_text()) if kept.exists() else []
    for deal in range(len(margins), deals):
        first = play_game([Steady, COPIES[copy]], seed=copy, deal=deal).totals
        second = play_game([COPIES[copy], Steady], seed=copy, deal=deal).totals
        margins.append([first[0] - first[1], second[1] - second[0]])
    kept.write_text(json.dumps(margins))
    return margins[:deals]
