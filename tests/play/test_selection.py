import pytest

from handfoot import FAMILY_DUEL, IllegalActionError, Rules, Team, View
from handfoot_harness.play.selection import UnclearWildsError, targets, way_to_lay
from handfoot_harness.play.web.routes import _describe_hint
from handfoot_harness.reviews.hints import Hint

TEAMS = Team(["AAA", "QQQ2", "KKKKKK"]), Team()
VIEW = View(hand="4445KKKK2X", teams=TEAMS)


@pytest.mark.parametrize(
    ("cards", "onto", "actions"),
    [
        ("KKKK", None, ["add K", "meld K"]),
        ("442", None, ["meld 4 2"]),
        ("2", "A", ["add A 2"]),
        ("444K", None, ["meld 4", "add K"]),
    ],
)
def test_a_selection_becomes_legal_actions(cards, onto, actions):
    assert list(way_to_lay(VIEW, cards, onto)) == actions


def test_the_person_says_where_a_wild_goes_and_a_chosen_meld_gets_a_card():
    with pytest.raises(UnclearWildsError):
        way_to_lay(VIEW, "2")
    with pytest.raises(IllegalActionError, match="none of these cards goes on the aces"):
        way_to_lay(VIEW, "444", "A")


def test_the_targets_follow_the_limit_on_wilds():
    assert sorted(targets(VIEW, "2")) == ["A", "K", "Q"]
    assert sorted(targets(View(rules=Rules(wilds="half"), hand="4445KKKK2X", teams=TEAMS), "2")) == ["A", "K"]
    assert targets(VIEW, "K") == ["", "K"] and targets(VIEW, "5") == []


def test_a_hint_describes_each_action_in_its_own_position():
    view = View(
        rules=FAMILY_DUEL, hand="45KKR", pile="456789TJQK", phase="draw", teams=(Team(["AAA"]), Team())
    )
    text = _describe_hint(Hint((view.legal[1], *view.after("take").legal)), view)
    assert "top 7 of the pile's 10 cards" in text and "lays a red three and draws a card in its place" in text
