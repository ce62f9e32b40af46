import itertools

import pytest

from handfoot import IllegalActionError, Team, View
from handfoot.native.evaluator import _pricing, evaluate
from handfoot.native.evaluator.internal import price
from tests.native.comparison import side_by_side

VIEW = View(hand="KQ79XB", teams=(Team(["KKK", "QQQ"]), Team(["AAA"])), pile="45")


def test_discarding_a_joker_costs_more_than_its_error():
    three, joker = price(VIEW, ["discard B", "discard X"], 60, turns=4)
    assert three.points - joker.points > 3 * three.error_of_difference(joker) > 0
    assert three.win_chance > joker.win_chance


def test_a_result_depends_on_the_seed_alone(monkeypatch):
    [alone] = price(VIEW, ["discard 7"], 9, turns=4, seed=5)
    assert price(VIEW, ["discard 7"], 9, turns=4, seed=6) != [alone]
    monkeypatch.setattr(_pricing, "_ROLLOUTS_PER_CALL", 4)
    assert price(VIEW, ["add K", "discard 7"], 9, turns=4, seed=5)[1] == alone


def test_the_same_lays_in_another_order_get_the_same_price():
    one, other = price(VIEW, [["add K", "add Q", "discard B"], ["add Q", "add K", "discard B"]], 5, turns=4)
    assert one.margins == other.margins


def test_with_no_more_turns_the_price_is_the_value():
    values = evaluate(VIEW)
    prices = price(VIEW, [value.action for value in values], 2, turns=0)
    assert [each.points for each in prices] == pytest.approx([value.points for value in values], abs=0.1)


def test_without_a_limit_the_round_is_played_to_its_true_score():
    [result] = price(VIEW, ["discard B"], 5)
    assert all(margin % 5 == 0 for margin in result.margins)
    assert len(set(result.margins)) > 1


@pytest.mark.parametrize("seed", range(8))
def test_any_legal_action_can_be_priced_under_any_rules(seed):
    for state, _ in itertools.islice(side_by_side(seed), 0, 600, 29):
        view = state.view()
        assert [each.actions[0] for each in price(view, view.legal, 1, turns=1)] == list(view.legal)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((["take"], 1), IllegalActionError, "take"),
        (([["discard B", "draw"]], 1), ValueError, "must end at 'discard B'"),
        (([[]], 1), ValueError, "at least one action"),
        (("add K", 1), TypeError, "not a single action"),
        ((["add K"], 0), ValueError, "samples must be from 1"),
    ],
)
def test_bad_arguments_get_a_clear_error(arguments, error, message):
    with pytest.raises(error, match=message):
        price(VIEW, *arguments)
