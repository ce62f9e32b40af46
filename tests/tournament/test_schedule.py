import itertools
from pathlib import Path

import pytest

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.tournament import schedule
from handfoot_harness.tournament.settings import Entrant, RunSettings


def scheduled(bots, games, size=1, played=(), gauntlet=False):
    entrants = tuple(Entrant(f"bot{place}", "", place) for place in range(bots))
    settings = RunSettings(entrants=entrants, games=games, gauntlet=gauntlet)
    copies = {each.name: BotCopy(each.name, "", Path()) for each in entrants}
    blocks = list(schedule.blocks(settings, copies, played, size))
    assert all(0 < len(block.games) <= size for block in blocks)
    found = [(number, deal, block.pairing, block.swapped) for block in blocks for number, deal in block.games]
    return sorted(found), schedule.total_games(settings)


@pytest.mark.parametrize(
    ("bots", "games", "size"), list(itertools.product((2, 3, 9), (1, 7, 46), (1, 3, 32)))
)
def test_games_are_numbered_by_deal_then_pairing_then_side_whatever_the_blocks(bots, games, size):
    pairings = [f"{a}-{b}" for a, b in itertools.combinations(range(bots), 2)]
    in_order = itertools.product(range((games + 1) // 2), pairings, (False, True))
    expected = [(number, *game) for number, game in enumerate(in_order, start=1)]
    assert scheduled(bots, games, size) == (expected, len(expected))


def test_a_gauntlet_has_only_the_first_bots_pairings():
    games, total = scheduled(4, 2, gauntlet=True)
    assert total == 6
    assert [pairing for _, _, pairing, _ in games] == ["0-1", "0-1", "0-2", "0-2", "0-3", "0-3"]


def test_played_games_are_left_out():
    games, _ = scheduled(2, 8, size=3, played={1, 2, 5})
    assert [number for number, *_ in games] == [3, 4, 6, 7, 8]


def test_many_pairings_on_the_same_deals_take_few_turns_because_each_turn_starts_processes():
    entrants = tuple(Entrant(f"bot{place}", "", place) for place in range(11))
    settings = RunSettings(entrants=entrants, games=1000, gauntlet=True, same_deals=True)
    copies = {each.name: BotCopy(each.name, "", Path()) for each in entrants}
    blocks = list(schedule.blocks(settings, copies, (), 8))
    assert sorted(number for block in blocks for number, _ in block.games) == list(range(1, 10_001))
    assert len({block.deck_key for block in blocks} - {None}) == 1
    assert len(list(itertools.groupby(block.pairing for block in blocks))) == 3 * 10
