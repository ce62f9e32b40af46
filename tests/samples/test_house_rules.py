"""The sample bots under rules that need canastas to go out, or that limit a take."""

import random
from dataclasses import replace

import pytest

from benchmarks.sample_bots import Greedy, Habits, Steady
from handfoot import FAMILY, Team, View, play_game, verify
from tests.engine.positions import CLEAN, DIRTY, OPENED, any_house_rules

NONE_NEEDED = replace(FAMILY, out_clean=0, out_dirty=0)
WHOLE_PILE = replace(FAMILY, take_cards=0)


def act(bot, rules, melds, *, on_back_hand=False, **position):
    teams, has_back_hand = (Team(melds), Team()), [not on_back_hand, True, True, True]
    return bot().act(View(rules=rules, teams=teams, has_back_hand=has_back_hand, **position))


@pytest.mark.parametrize("bot", [Greedy, Steady, Habits])
def test_it_closes_the_dirty_canasta_that_it_needs(bot):
    assert act(bot, FAMILY, [CLEAN, "KKKKKK"], hand="2479B", on_back_hand=True) == "add K 2"


@pytest.mark.parametrize("bot", [Steady, Habits])
def test_it_saves_that_wild_if_it_needs_no_canasta(bot):
    assert act(bot, NONE_NEEDED, [CLEAN, "KKKKKK"], hand="2479B", on_back_hand=True) == "discard B"


@pytest.mark.parametrize("bot", [Greedy, Steady, Habits])
def test_it_does_not_spoil_the_clean_canasta_that_it_needs(bot):
    position = {"melds": [DIRTY, "AAA22", "KKKKKK"], "hand": "2B"}
    assert act(bot, NONE_NEEDED, **position) == "add K 2"
    assert act(bot, FAMILY, **position) == "discard B"


@pytest.mark.parametrize("bot", [Steady, Habits])
def test_it_takes_a_poor_pile_that_closes_a_canasta_that_it_needs(bot):
    position = {"melds": [OPENED, "KKKK"], "hand": "KK49", "phase": "draw", "pile": "BK"}
    assert act(bot, NONE_NEEDED, **position) == "draw"
    assert act(bot, FAMILY, **position) == "take"


@pytest.mark.parametrize("bot", [Steady, Habits])
def test_it_values_only_the_cards_that_it_would_take(bot):
    position = {"melds": [OPENED], "hand": "KK49", "phase": "draw", "pile": "456789TJQ456BBBK"}
    assert act(bot, WHOLE_PILE, **position) == "take"
    assert act(bot, FAMILY, **position) == "draw"


def test_steady_keeps_no_pair_for_a_large_pile_of_which_it_could_take_little():
    position = {"melds": [OPENED], "hand": "AA47B", "pile": "456789", "on_back_hand": True}
    assert act(Steady, WHOLE_PILE, **position) == "discard B"
    assert act(Steady, replace(FAMILY, take_cards=2), **position) == "add A"


@pytest.mark.parametrize("seed", range(10))
def test_they_play_legally_under_any_settings(seed):
    rules = any_house_rules(random.Random(seed))
    verify(play_game([Steady, Habits, Greedy, Habits][: rules.players], rules, seed=str(seed)))
