import pytest

from handfoot import Rules, Team, View
from handfoot_harness import HandfootError, evaluate
from tests.reviews.reviewed_games import OUT_OF_REACH


def test_the_legal_actions_come_best_first(caplog):
    view = View(hand="59XB", teams=(Team(["AAAA"]), Team(["KKKKKK"])))
    values = evaluate(view)
    assert sorted(value.action for value in values) == sorted(view.legal)
    assert values[-1].action == "discard X"
    assert values[0].points > values[-1].points
    assert values[0].win_chance > values[-1].win_chance
    assert not caplog.records


def test_house_rules_get_no_warning(caplog):
    assert evaluate(View(hand="59XB", rules=Rules(decks=7, out_bonus=123, take_cards=5)))
    assert not caplog.records


def test_rules_out_of_reach_are_refused_with_the_reason():
    with pytest.raises(HandfootError, match="more than 200 points"):
        evaluate(View(hand="59XB", rules=OUT_OF_REACH))
