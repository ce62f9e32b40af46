"""The stopping rule on luck-adjusted margins."""

import random

import pytest

from handfoot_harness.ratings import Outcome, SequentialTest, UntilSure, UntilSureDecision


def play(lead, *, adjust_luck_from, quits=lambda margin, luck: False):
    """Return the test after a match in which luck is most of the variance. `ada` forfeits when it quits."""
    rng = random.Random(1)
    test = SequentialTest(UntilSure(200), "ada", adjust_luck_from=adjust_luck_from)
    for deal in range(5000):
        for names in (("ada", "bo"), ("bo", "ada")):
            luck = round(rng.gauss(0, 3000))
            margin = lead + luck + round(rng.gauss(0, 1000))
            game = Outcome("ada", "bo", int(margin > 0), deal, margin)
            if quits(margin, luck):
                game = Outcome("ada", "bo", 0, deal, None, "crash")
            test.add(game.seen_by(names[0]), luck if names[0] == "ada" else -luck)
        if test.deciding_deal is not None:
            break
    return test


def test_adjusted_margins_reach_the_same_verdict_sooner():
    plain, adjusted = play(300, adjust_luck_from=None), play(300, adjust_luck_from=0)
    assert plain.state.decision is adjusted.state.decision is UntilSureDecision.A
    assert (plain.state.adjusted, adjusted.state.adjusted) == (False, True)
    assert adjusted.deciding_deal < plain.deciding_deal / 2


def test_adjustment_that_is_turned_on_later_decides_no_earlier_deal():
    early = play(300, adjust_luck_from=0).deciding_deal
    assert play(300, adjust_luck_from=early + 30).deciding_deal >= early + 30


@pytest.mark.parametrize(
    "quits",
    [
        lambda margin, luck: margin < -3000,
        lambda margin, luck: margin - luck < -1500,
        lambda margin, luck: luck > 4000,
    ],
    ids=["when losing", "when playing badly", "when lucky"],
)
def test_forfeits_buy_a_weaker_bot_no_adjusted_verdict(quits):
    decision = play(-250, adjust_luck_from=0, quits=quits).state.decision
    assert decision in (UntilSureDecision.B, UntilSureDecision.FORFEITS)
