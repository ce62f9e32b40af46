import random
from dataclasses import replace
from pathlib import Path

import pytest

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.tournament import schedule
from handfoot_harness.tournament.settings import Entrant, RunSettings


def numbered(settings):
    copies = {name: BotCopy(name, "", Path()) for name in settings.names}
    blocks = schedule.blocks(settings, copies, (), 3)
    return {(block.pairing, deal, block.swapped): number for block in blocks for number, deal in block.games}


@pytest.mark.parametrize("gauntlet", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_begun_deals_keep_their_numbers_and_no_number_is_skipped_however_a_run_grows(seed, gauntlet):
    rng = random.Random(seed)
    entrants = tuple(Entrant(f"bot{place}", "", 2 * place) for place in range(rng.randint(2, 5)))
    settings, begun = RunSettings(entrants=entrants, games=6, gauntlet=gauntlet), 0
    for _ in range(8):
        begun = rng.randint(begun, settings.deals)
        stored = {game: number for game, number in numbered(settings).items() if game[1] < begun}
        for _ in range(rng.randint(0, 2)):
            position = entrants[-1].position + 1
            entrants += (Entrant(f"new{position}", "", position, deals_before=begun),)
        settings = replace(settings, entrants=entrants, games=2 * max(1, begun + rng.randint(0, 3)))
        now = numbered(settings)
        assert now.items() >= stored.items()
        assert sorted(now.values()) == list(range(1, schedule.total_games(settings) + 1))
