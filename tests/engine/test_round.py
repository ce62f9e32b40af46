"""The rules around the turns, one test each: cards, settings, the deal, the end of a round, the score."""

import copy
import pickle
from collections import Counter
from dataclasses import replace

import pytest

from handfoot import DUEL, NATURALS, PARTNERS, WILDS, Card, Cards, Phase, Round, Rules, Team, shuffled_deck
from tests.engine.positions import CLEAN, DIRTY, OPENED, play, position, refuses, whole_decks

# Cards and settings


def test_each_card_has_its_points():
    points = {5: "4567B", 10: "89TJQK", 20: "A2", 50: "X", 100: "R"}
    assert {card: card.points for card in Card} == {card: n for n, cards in points.items() for card in cards}


def test_four_to_ace_are_naturals_and_twos_and_jokers_are_wild():
    assert "".join(NATURALS) == "456789TJQKA"
    assert "".join(WILDS) == "".join(card for card in Card if card.is_wild) == "2X"


@pytest.mark.parametrize("decks", range(2, 11))
def test_a_deck_has_four_of_each_rank_and_two_jokers_red_threes_and_black_threes(decks):
    assert Counter(shuffled_deck(Rules(decks=decks, hand_size=5), "")) == whole_decks(decks)


def test_the_presets_are_partners_and_duel():
    common = {"hand_size": 13, "rounds": 3, "out_bonus": 100, "out_clean": 0, "out_dirty": 0}
    assert PARTNERS.to_json() == {"players": 4, "decks": 4, **common}
    assert DUEL.to_json() == {"players": 2, "decks": 3, **common}


@pytest.mark.parametrize(
    ("key", "least", "most"),
    [
        ("players", 2, 4),
        ("decks", 2, 10),
        ("hand_size", 5, 20),
        ("rounds", 1, 20),
        ("out_bonus", 0, 10_000),
        ("out_clean", 0, 5),
        ("out_dirty", 0, 5),
    ],
)
def test_each_setting_keeps_to_its_range(key, least, most):
    for value in (least, most):
        assert getattr(replace(DUEL, **{key: value}), key) == value
    for value in (least - 1, most + 1, float(least), str(least), True, None):
        with pytest.raises(ValueError, match=f"{key} must be"):
            replace(DUEL, **{key: value})


def test_three_cannot_play():
    with pytest.raises(ValueError, match="2 or 4"):
        Rules(players=3)


def test_the_deal_must_leave_20_cards():
    assert Rules(decks=2, hand_size=11).stock_size == 20
    with pytest.raises(ValueError, match="must leave 20 cards"):
        Rules(decks=2, hand_size=12)


# The deal


@pytest.mark.parametrize("size", [5, 13, 20])
def test_each_seat_gets_a_front_and_a_back_hand_and_the_rest_is_the_stock(rules, size):
    rules = replace(rules, hand_size=size)
    deck = shuffled_deck(rules, "deal")
    state = Round(rules, deck)
    for seat in range(rules.players):
        start = 2 * size * seat
        assert state.hand(seat) == Cards(deck[start : start + size])
        assert state.back_hand(seat) == Cards(deck[start + size : start + 2 * size])
    assert ("".join(state.stock), state.pile) == (deck[2 * size * rules.players :], ())


def test_only_whole_decks_are_dealt(rules):
    deck = shuffled_deck(rules, "")
    for wrong in (deck[1:], deck + "K", deck.replace("K", "A", 1)):
        with pytest.raises(ValueError, match="whole decks"):
            Round(rules, wrong)


def test_partners_sit_opposite(rules):
    state = Round(rules, shuffled_deck(rules, ""), totals=(10, 20))
    views = [state.view(seat) for seat in range(rules.players)]
    assert [(view.us.total, view.them.total) for view in views] == [(10, 20), (20, 10)] * (rules.players // 2)


@pytest.mark.parametrize("number", range(6))
def test_the_start_moves_one_seat_each_round_and_play_goes_in_seat_order(rules, number):
    state = Round(rules, shuffled_deck(rules, ""), round=number)
    for turn in range(5):
        assert state.to_act == (number + turn) % rules.players
        state.apply("draw")
        state.apply(state.legal[-1])


# The back hand and the end of a round


@pytest.mark.parametrize(("action", "to_act"), [("add A", 0), ("discard A", 1)])
def test_the_front_hands_last_card_brings_the_back_hand_and_only_a_discard_ends_the_turn(
    rules, action, to_act
):
    state = position(rules, "A", [OPENED])
    back = state.back_hand(0)
    state.apply(action)
    assert (state.hand(0), state.has_back_hand[0], state.to_act) == (back, False, to_act)


@pytest.mark.parametrize(
    ("hand", "action"),
    [("4", "discard 4"), ("A", "add A"), ("2", "add A 2"), ("KKK", "meld K"), ("R", "red"), ("KK", "take")],
)
def test_the_back_hands_last_card_goes_out_by_any_action(rules, hand, action):
    phase = "draw" if action == "take" else "play"
    state = play(position(rules, hand, [OPENED, CLEAN], on_back_hand=True, phase=phase, pile="K"), action)
    assert (state.went_out, state.phase, state.legal) == (0, Phase.OVER, ())
    refuses(state, "draw", "round is over")


@pytest.mark.parametrize(("clean", "dirty"), [(0, 0), (1, 0), (0, 1), (1, 1), (2, 1), (1, 2), (5, 5)])
def test_going_out_needs_the_canastas_of_the_settings(rules, clean, dirty):
    rules = replace(rules, out_clean=clean, out_dirty=dirty)
    state = position(rules, "A4", [OPENED, CLEAN, DIRTY], on_back_hand=True)
    assert ("add A" in state.legal) == (clean <= 1 and dirty <= 1)


@pytest.mark.parametrize("on_back_hand", [False, True])
def test_a_hand_that_gains_the_rest_of_the_pile_is_not_empty(rules, on_back_hand):
    state = play(position(rules, "KK", [OPENED], phase="draw", pile="4K", on_back_hand=on_back_hand), "take")
    assert (state.hand(0), state.has_back_hand[0], state.is_over) == (Cards("4"), not on_back_hand, False)


def test_cards_due_from_the_pile_join_the_hand_before_the_back_hand(rules):
    state = play(position(rules, "KKQQQ", phase="draw", pile="4K"), "take", "meld Q")
    assert (state.hand(0), state.has_back_hand[0]) == (Cards("4"), True)


@pytest.mark.parametrize("hand", ["4", "45"])
def test_a_discard_with_the_stock_empty_ends_the_round_and_nobody_goes_out(rules, hand):
    state = play(position(rules, hand, [OPENED], stock_size=0, pile="KQ"), "discard 4")
    assert (state.is_over, state.went_out, state.pile) == (True, None, ("K", "Q", "4"))


def test_a_player_may_still_go_out_with_the_stock_empty(rules):
    assert play(position(rules, "4", [OPENED], stock_size=0, on_back_hand=True), "discard 4").went_out == 0


# The score


@pytest.mark.parametrize(
    ("melds", "red_threes", "score"),
    [(["KKK2"], 0, 50), (["KKKKKKK"], 0, 570), (["KKKKK2X"], 0, 420), (["KKKKKKK"], 1, 670)],
    ids=["melded cards", "clean canasta", "dirty canasta", "red three"],
)
def test_the_table_scores(melds, red_threes, score):
    assert Team(melds, red_threes=red_threes).score == score


def held(state, team):
    seats = range(team, state.rules.players, 2)
    return sum(card.points for seat in seats for card in (*state.hand(seat), *state.back_hand(seat)))


def test_cards_left_in_hands_and_back_hands_count_against_the_team(rules):
    state = play(position(rules, "4RXB", [CLEAN], stock_size=0), "discard 4")
    assert state.scores == (570 - held(state, 0), -held(state, 1))


@pytest.mark.parametrize("bonus", [0, 100, 10_000])
def test_the_team_that_goes_out_gets_the_bonus(rules, bonus):
    state = play(position(replace(rules, out_bonus=bonus), "4", [CLEAN], on_back_hand=True), "discard 4")
    assert state.scores == (570 + bonus - held(state, 0), -held(state, 1))


# Copies


@pytest.mark.parametrize(
    "duplicate", [Round.clone, copy.copy, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_a_copy_plays_on_without_touching_the_original(duplicate):
    state = position(PARTNERS, "AKKK", [OPENED])
    before = state.view()
    other = play(duplicate(state), "add A", "meld K")
    assert state.view() == before != other.view()
    assert play(state, "add A", "meld K").view() == other.view()
