"""Comparing plans, and naming the difference between two."""

import pytest

from handfoot import Action, Team, View, steps
from handfoot_harness.reviews.mistake_wording import mistake_text, plan_effect, plan_text
from handfoot_harness.reviews.pricing.kinds import LeakKind, classify
from handfoot_harness.reviews.pricing.mistakes import Mistake
from handfoot_harness.reviews.pricing.plans import goes_out, have_same_result, remainder
from tests.frames.games import eager_game

TEAMS = Team(["KKKKKK", "AAA", "999"]), Team()
IN_FRONT = View(hand="KKKKA9452XB", teams=TEAMS)
ON_BACK_HAND = View(hand="A5", teams=TEAMS, has_back_hand=[False] * 4)
BEFORE_DRAWING = View(hand="QQ45", teams=TEAMS, pile="7Q", phase="draw")


def plan(text):
    return tuple(map(Action, text.split(", ")))


@pytest.mark.parametrize(
    ("view", "played", "better", "kind"),
    [
        (BEFORE_DRAWING, "draw", "take", "missed-pile"),
        (BEFORE_DRAWING, "take", "draw", "bad-pile"),
        (IN_FRONT, "discard 2", "add A, discard B", "discarded-wild"),
        (IN_FRONT, "add A, discard X", "add A, discard 4", "discarded-wild"),
        (IN_FRONT, "discard 4", "discard B", "kept-three"),
        (IN_FRONT, "discard 4", "discard 5", "wrong-discard"),
        (IN_FRONT, "discard B", "discard 5", "wrong-discard"),
        (IN_FRONT, "add K 2, discard B", "add K, discard B", "spent-wild"),
        (IN_FRONT, "add A 2, discard B", "add 9 2, discard B", "misplaced-wild"),
        (IN_FRONT, "add K 2, add K, discard B", "add K, add K 2, discard B", "misplaced-wild"),
        (IN_FRONT, "add A, discard B", "discard B", "laid-early"),
        (IN_FRONT, "discard B", "add A, discard B", "held-back"),
        (ON_BACK_HAND, "discard 5", "add A, discard 5", "stayed-in"),
        (ON_BACK_HAND, "add A, discard 5", "discard 5", "went-out"),
        (View(hand="K4", teams=TEAMS, question="K"), "yes", "no", "wrong-answer"),
    ],
)
def test_a_difference_is_named_by_what_the_plans_do(view, played, better, kind):
    assert classify(view, plan(played), plan(better)) == kind


def test_the_order_of_lays_matters_only_if_it_changes_a_meld():
    best = plan("add K, meld K, add K 2, add A, discard B")
    assert remainder(IN_FRONT, best, Action("add A")) == plan("add K, meld K, add K 2, discard B")
    assert remainder(IN_FRONT, best, Action("add K 2")) is None  # it would close the kings dirty
    assert remainder(IN_FRONT, best, Action("discard B")) is None
    assert remainder(IN_FRONT, best, Action("add 9")) is None
    view = View(hand="AAA24")
    assert have_same_result(view, plan("meld A 2, add A, discard 4"), plan("meld A, add A 2, discard 4"))
    assert not have_same_result(view, plan("meld A 2, discard 4"), plan("meld A, discard 4"))


def test_going_out_is_foreseen_exactly_when_it_happens():
    outs = 0
    for step in (step for seed in "abc" for step in steps(eager_game(seed=seed))):
        assert goes_out(step.view, (step.action,)) == (step.after.went_out is not None)
        outs += step.after.went_out is not None
    assert outs


def test_a_plan_is_described_by_what_it_achieves():
    assert (
        plan_effect(IN_FRONT, plan("add K, add A 2, discard B"))
        == "closes the kings clean, makes the aces dirty"
    )
    assert plan_effect(IN_FRONT, plan("add K X, discard B")) == "closes the kings dirty"
    assert plan_effect(ON_BACK_HAND, plan("add A, discard 5")) == "goes out"
    assert plan_effect(View(hand="A5", teams=TEAMS), plan("add A, discard 5")) == "reaches the back hand"
    assert plan_text(plan("add K, add K, discard B")) == "add K ×2, discard B"


def test_a_mistake_is_described_in_the_words_of_the_log():
    played, better = plan("add A, discard 5"), plan("discard 5")
    assert mistake_text(Mistake(9, 0, LeakKind.WENT_OUT, played, better, 310, 40, 0), ON_BACK_HAND) == (
        "adds an ace (goes out), which costs 310 points. Better: discards a five"
    )
