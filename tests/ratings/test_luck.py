"""Luck-adjusted margins, and the stopping rule on them."""

import random
import statistics
from dataclasses import replace

import pytest

from handfoot_harness.ratings import Outcome, SequentialTest, UntilSure, UntilSureDecision
from handfoot_harness.ratings.margins import MarginSums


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
            test.add(replace(game, luck=luck).seen_by(names[0]))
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
    assert decision is UntilSureDecision.B


def sums_with_noisy_luck(rng, deals, noise):
    """Return deals in which half the variance is luck, which is measured with this much error."""
    sums = MarginSums()
    for _ in range(deals):
        luck = rng.gauss(0, 2000)
        sums.add(round(600 + luck + rng.gauss(0, 2000)), round(luck + rng.gauss(0, noise)))
    return sums


@pytest.mark.parametrize("noise", [0, 4000, 100_000])
@pytest.mark.parametrize("deals", [5, 10, 50])
def test_an_adjusted_interval_is_never_wider_than_the_plain_one_and_still_holds_the_truth(deals, noise):
    rng = random.Random(1)
    matches = [sums_with_noisy_luck(rng, deals, noise) for _ in range(500)]
    adjusted = [one.margin(adjusted=True) for one in matches]
    assert all(one.margin(adjusted=True).half_width <= one.margin().half_width for one in matches)
    assert statistics.mean(abs(one.mean - 300) <= one.half_width for one in adjusted) > 0.92


def test_luck_that_is_measured_badly_gets_less_weight_and_still_helps():
    exact, noisy = (sums_with_noisy_luck(random.Random(1), 5000, noise) for noise in (0, 4000))
    assert (exact.luck_weight, noisy.luck_weight) == pytest.approx((1, 0.2), abs=0.04)
    assert noisy.margin(adjusted=True).half_width < 0.97 * noisy.margin().half_width
