from handfoot import Rules, Team, View
from handfoot_harness import evaluate


def test_the_legal_actions_come_best_first(caplog):
    view = View(hand="59XB", teams=(Team(["AAAA"]), Team(["KKKKKK"])))
    values = evaluate(view)
    assert sorted(value.action for value in values) == sorted(view.legal)
    assert values[-1].action == "discard X"
    assert values[0].points > values[-1].points
    assert values[0].win_chance > values[-1].win_chance
    assert not caplog.records


def test_other_rules_get_one_warning_that_the_figures_are_rougher(caplog):
    view = View(hand="59XB", rules=Rules(decks=7, out_bonus=123))
    assert evaluate(view) == evaluate(view) != []
    [warning] = caplog.messages
    assert "rougher" in warning
