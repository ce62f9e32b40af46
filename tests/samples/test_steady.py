from pathlib import Path

import pytest

from handfoot import Team, View
from handfoot_bot import load

Steady = load(Path(__file__).parents[2] / "sample_bots" / "steady")
ON_BACK_HAND = (False, True, True, True)
OPENED = "AAAA"


def act(ours=(OPENED,), theirs=(), their_total=0, **position):
    return Steady().act(View(teams=(Team(ours), Team(theirs, total=their_total)), **position))


def test_it_keeps_a_meld_clean_and_saves_the_wild():
    assert act([OPENED, "KKKKKK"], hand="2479B") == "discard B"


def test_it_closes_a_dirty_meld_with_a_wild():
    assert act([OPENED, "KKKKK2"], hand="2479B") == "add K 2"


def test_it_spends_a_wild_to_reach_its_back_hand():
    assert act(hand="992B") == "meld 9 2"


def test_it_asks_before_it_spoils_a_clean_meld_in_its_last_turn():
    assert act([OPENED, "KKKKKK"], hand="2479B", stock_size=5) == "ask K"


@pytest.mark.parametrize(("hand", "answer"), [("K45", "no"), ("Q45", "yes")])
def test_it_says_no_if_it_can_close_the_meld_clean(hand, answer):
    assert act(["KKKKKK"], hand=hand, question="K") == answer


def test_it_discards_a_card_that_cannot_be_taken():
    assert act(theirs=["KKKKKK"], hand="47KQ") == "discard K"


@pytest.mark.parametrize(("pile", "action"), [("4567K", "take"), ("RBRBK", "draw")])
def test_it_takes_a_pile_unless_it_is_full_of_threes(pile, action):
    assert act(hand="KK49", pile=pile, phase="draw") == action


@pytest.mark.parametrize(("pile", "action"), [("456789", "discard B"), ("4", "add A")])
def test_on_its_back_hand_it_keeps_a_pair_for_a_large_pile(pile, action):
    assert act(hand="AA47B", pile=pile, has_back_hand=ON_BACK_HAND) == action


@pytest.mark.parametrize(("their_total", "action"), [(0, "add A"), (5000, "discard B")])
def test_it_goes_out_only_when_ahead(their_total, action):
    position = {"hand": "AB", "has_back_hand": ON_BACK_HAND, "round": 2}
    assert act([OPENED, "KKKKKKK"], their_total=their_total, **position) == action
