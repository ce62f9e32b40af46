import random

import pytest

from handfoot import DUEL, PARTNERS, Cards, IllegalActionError, Meld, Round, Team, View, shuffled_deck
from tests.engine.positions import CLEAN, OPENED, play, position


def test_a_seat_sees_its_hand_the_table_the_whole_pile_and_every_size(rules):
    view = position(rules, "K49", [OPENED, CLEAN], red_threes=1, total=2600, pile="B7", stock_size=9).view(0)
    assert (view.hand, view.pile, view.stock_size) == (Cards("49K"), ("B", "7"), 9)
    assert view.hand_sizes == (3, *[13] * (rules.players - 1))
    assert view.has_back_hand == (True,) * rules.players
    assert (dict(view.us.melds), view.us.canastas) == ({"A": Meld(OPENED)}, (Meld(CLEAN),))
    assert (view.us.red_threes, view.us.total, view.us.threshold, view.them.threshold) == (1, 2600, 90, 60)


def test_nobody_sees_a_back_hand_or_another_players_cards(rules):
    state = Round(rules, shuffled_deck(rules, ""))
    hidden = [*state.stock, *state.back_hand(0)]
    hidden += [
        card for seat in range(1, rules.players) for card in (*state.hand(seat), *state.back_hand(seat))
    ]
    assert state.view(0).unseen == Cards(hidden)


def test_only_the_seat_to_act_sees_legal_actions(rules):
    view = position(rules, "AAA4").view(1)
    assert view.legal == ()
    with pytest.raises(IllegalActionError, match="for seat 0 to act"):
        view.after("meld A")


@pytest.mark.parametrize("seat", [-1, 4])
def test_there_is_no_view_from_a_seat_that_does_not_exist(seat):
    with pytest.raises(ValueError, match="4 seats"):
        position(PARTNERS, "45").view(seat)


def test_a_sample_puts_known_cards_where_they_are():
    sample = View(hand="45").sample(random.Random(0), known={1: "XXXXXXXX"})
    assert (sample.hand(1)["X"], len(sample.hand(1))) == (8, 13)


@pytest.mark.parametrize(
    ("known", "cause"),
    [({0: "K"}, "no room"), ({1: "K" * 14}, "no room"), ({1: "X" * 9}, "are unseen"), ({-1: "K"}, "4 seats")],
)
def test_known_cards_must_fit(known, cause):
    with pytest.raises(ValueError, match=cause):
        View(hand="45").sample(known=known)


def test_a_sample_gives_an_asker_a_seventh_card():
    view, rng = play(position(PARTNERS, "K4", ["KKKKKK"]), "ask K").view(), random.Random(0)
    assert all(set(view.sample(rng).hand(0)) & set("K2X") for _ in range(50))


def test_a_sample_lets_another_seat_finish_the_opening_that_it_began():
    view, rng = play(position(PARTNERS, "444AAA"), "meld 4").view(1), random.Random(0)
    assert all(view.sample(rng).legal for _ in range(10))


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"hand": "K1"}, "'1' is not a card"),
        ({"hand": "X" * 9}, "more cards of a kind"),
        ({"seat": 4}, "4 seats"),
        ({"turn": 4}, "4 seats"),
        ({"hand_sizes": [1, 2]}, "4 seats"),
        ({"hand_sizes": [99] * 4}, "check the sizes"),
        ({"phase": "draw", "stock_size": 0}, "empty stock"),
        ({"phase": "answer"}, "question"),
        ({"question": "K", "rules": DUEL}, "four players"),
        ({"teams": (Team(["KKK"]), Team())}, "melded 30 points, and cannot reach its 60"),
        ({"hand": ""}, "nothing is legal"),
    ],
)
def test_a_position_that_cannot_be_is_refused_with_the_cause(wrong, cause):
    with pytest.raises(ValueError, match=cause):
        View(**{"hand": "45", **wrong})


@pytest.mark.parametrize("melds", [["KK"], ["KKQ"], ["KK22"], ["222"], ["BBB"], ["K" * 8], ["KKK", "KK2"]])
def test_a_team_holds_only_proper_melds(melds):
    with pytest.raises(ValueError, match="meld"):
        Team(melds)


def test_cards_are_counted_whatever_their_order():
    cards = Cards("B K2K")
    assert (str(cards), len(cards), cards["K"], cards.wilds, cards.points) == ("KK2B", 4, 2, 1, 45)
    assert "K" in cards and "A" not in cards
    assert cards == Cards(cards) == Cards(reversed(list(cards)))
