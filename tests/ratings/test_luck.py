"""The stopping rule on luck-adjusted margins."""

import random

import pytest

from handfoot_harness.ratings import Outcome, SequentialTest, UntilSure, UntilSureDecision


def play(lead, *, adjust_luck_from, seed=1, quits=lambda margin, luck: False):
    """Return the test after a match in which luck is most of the variance. `ada` forfeits when it quits."""
    rng = random.Random(seed)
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
    plain, adjusted = (
        [play(500, adjust_luck_from=start, seed=seed) for seed in range(10)] for start in (None, 0)
    )
    assert {(test.state.decision, test.state.adjusted) for test in plain} == {(UntilSureDecision.A, False)}
    assert {(test.state.decision, test.state.adjusted) for test in adjusted} == {(UntilSureDecision.A, True)}
    assert sum(test.deciding_deal for test in adjusted) < sum(test.deciding_deal for test in plain) / 2


def test_adjustment_that_is_turned_on_later_decides_no_earlier_deal():
    early, plain = (play(500, adjust_luck_from=start, seed=2).deciding_deal for start in (0, None))
    between = (early + plain) // 2
    assert early < between == play(500, adjust_luck_from=between, seed=2).deciding_deal
    assert play(500, adjust_luck_from=plain + 1, seed=2).deciding_deal == plain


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
