"""The ways to lay a selection of cards."""

import random
from itertools import islice

import pytest

from handfoot import FAMILY, Cards, IllegalActionError, Kind, Rules, Team, View
from tests.engine.positions import CLEAN, choose, walk


def ways(hand, cards, melds=("AAA",), onto=None, **rest):
    view = View(hand=hand, teams=(Team(melds), Team()), **rest)
    return [", ".join(way) for way in view.ways_to_lay(cards, onto)]


def test_several_ranks_are_laid_at_once_and_the_wild_goes_where_it_is_needed():
    assert ways("555TTT442B", "555 TTT 44 2", melds=()) == ["meld 4 2, meld 5, meld T"]


def test_each_different_result_is_listed_once():
    assert ways("KKK9992B", "KKK2") == ["meld K, add K 2"]
    assert ways("KKK9992B", "KKK9992") == ["meld 9, add 9 2, meld K", "meld 9, meld K, add K 2"]
    assert ways("KKK9992B", "KKK9992", onto="K") == ["meld 9, meld K, add K 2"]
    assert ways("2B", "2", ["AAA", "KK2", "999"]) == ["add A 2", "add 9 2"]


def test_a_clean_canasta_comes_before_a_dirty_one():
    assert ways("KKKK2B", "KKKK2", ["KKKKKK"]) == ["add K, meld K, add K 2", "add K 2, meld K, add K"]


def test_a_red_three_goes_on_the_canasta_that_the_selection_closes():
    assert ways("RKB", "RK", ["KKKKKK"]) == ["add K, red"]
    assert ways("RKB", "R", [CLEAN], rules=FAMILY) == ["red"]


def test_a_way_stops_where_the_pile_brings_a_red_three_that_must_be_laid():
    assert ways("999KKKB", "999KKK", ["888"], rules=FAMILY, due="R") == ["meld 9"]


@pytest.mark.parametrize(
    ("cards", "where", "because"),
    [
        ("", {}, "no cards are selected"),
        ("B", {}, "threes are never melded"),
        ("KKKK", {}, "it needs 4 kings, and the hand has 3"),
        ("KKK99", {}, "three naturals, or two and a wild"),
        ("9922", {}, "naturals must outnumber wilds"),
        ("KKK22", {"rules": Rules(wilds="half")}, "at most half as many"),
        ("2", {"melds": [CLEAN]}, "wilds make no meld of their own"),
        ("99", {"melds": ["999999"]}, "the seventh card closes the nines"),
        ("22", {"melds": ["999999"]}, "the seventh card closes the nines"),
        ("R", {}, "needs a clean canasta"),
        ("KKK", {"melds": [], "rules": Rules(thresholds=[200])}, "threshold of 200"),
        ("KKK", {"phase": "draw"}, "a turn starts with drawing"),
    ],
)
def test_a_selection_that_cannot_be_laid_says_why(cards, where, because):
    with pytest.raises(IllegalActionError, match=because):
        ways("KKK9922RB", cards, **where)


def test_the_search_is_bounded():
    melds, wilds = [rank * 4 for rank in "456789TJQKA"], "2" * 20 + "X" * 14
    assert len(ways(wilds + "B", wilds[14:26], melds, rules=Rules(decks=10))) == 20
    with pytest.raises(IllegalActionError, match="lay fewer cards at a time"):
        ways(wilds + "B", wilds, melds, rules=Rules(decks=10))


def test_whatever_legal_actions_lay_can_be_laid_as_a_selection():
    rng, found = random.Random(0), 0
    for state in (state for seed in range(20) for state in islice(walk(seed), 0, None, 2)):
        view = now = state.view()
        cards, ranks = "", set()
        while now and (lays := [action for action in now.legal if action.kind in (Kind.MELD, Kind.ADD)]):
            action = choose(rng, lays, 1)
            if view.due or (action.kind is Kind.ADD and action.wild and action.card not in ranks):
                break
            cards += "".join(now.effect(action).played)
            ranks.add(action.card)
            now = now.after(action)
        for way in view.ways_to_lay(cards) if cards else ():
            trial, laid = state.clone(), []
            for action in way:
                laid += trial.effect(action).laid
                trial.apply(action)
            assert Cards(laid) == Cards(cards)
            found += 1
    assert found > 100
