import math
import random

import pytest

from handfoot_harness.errors import UsageError
from handfoot_harness.ratings import Outcome, Requirement, SequentialTest, Sprt, UntilSure
from tests.ratings.tallies import with_margins


def judged(rule, games):
    evidence = SequentialTest(rule, "ada")
    for game in games:
        evidence.add(game)
        if evidence.deciding_deal is not None:
            break
    return evidence


def noisy(mean, deals, seed=1):
    rng = random.Random(seed)
    return with_margins([[round(rng.gauss(mean, 2500)) for _ in range(2)] for _ in range(deals)])


@pytest.mark.parametrize(
    ("rule", "mean", "decision"),
    [
        (Sprt(0, 50), 900, "H1"),
        (Sprt(0, 50), -900, "H0"),
        (UntilSure(300), 900, "a"),
        (UntilSure(300), -900, "b"),
        (UntilSure(300), 0, "within"),
    ],
)
def test_a_rule_finds_the_truth(rule, mean, decision):
    assert judged(rule, noisy(mean, 2000)).state.decision == decision


@pytest.mark.parametrize("rule", [Sprt(0, 50), UntilSure(300)])
def test_deals_count_in_their_own_order_however_they_finish(rule):
    games = noisy(700, 300)
    in_order = judged(rule, games)
    losses_first = judged(rule, [game.seen_by("bo") for game in sorted(games, key=lambda one: one.margin)])
    assert in_order.deciding_deal is not None
    assert (losses_first.state, losses_first.deciding_deal) == (in_order.state, in_order.deciding_deal)


def test_deals_after_the_deciding_one_change_nothing():
    evidence = judged(Sprt(0, 100), with_margins([(1, 1)] * 100))
    state = evidence.state
    for game in with_margins([(-1, -1)] * 500):
        evidence.add(game)
    assert evidence.state == state and state.decision == "H1"


def test_sprt_ends_when_every_deal_is_split():
    assert judged(Sprt(0, 20), with_margins([(5, -5)] * 1000)).state.decision == "H0"


def test_sprt_gives_up_when_every_deal_is_split_midway_between_its_hypotheses():
    evidence = judged(Sprt(-10, 10), with_margins([(5, -5)] * 1000))
    assert evidence.state.stalled and evidence.state.decision is None
    assert 200 < evidence.deciding_deal < 300


def test_identical_bots_are_level_but_only_after_a_fair_number_of_deals():
    evidence = judged(UntilSure(200), with_margins([(700, -700)] * 1000))
    assert evidence.state.decision == "within"
    assert 90 < evidence.deciding_deal < 110


def test_until_sure_finds_that_a_bot_that_always_forfeits_is_behind():
    games = [Outcome("ada", "bo", 1, game // 2, fault="crash") for game in range(100)]
    assert judged(UntilSure(200), games).state.decision == "a"


def test_until_sure_seldom_parts_equal_bots_with_heavy_tails():
    rng = random.Random(1)

    def games():
        for deal in range(10_000):
            swing = round(rng.gauss(0, 5000)) if rng.random() < 0.1 else 0
            yield from (Outcome("ada", "bo", 0.5, deal, margin) for margin in (swing, 0))

    decisions = [judged(UntilSure(200), games()).state.decision for _ in range(200)]
    assert decisions.count("within") >= 190


def test_until_sure_seldom_misses_a_lead_that_is_all_in_rare_swings():
    rng = random.Random(1)

    def games():
        for deal in range(10_000):
            swing = 4000 * (rng.random() < 0.05)
            yield from [Outcome("ada", "bo", 0.5, deal, swing)] * 2

    decisions = [judged(UntilSure(200), games()).state.decision for _ in range(200)]
    assert decisions.count("a") >= 190


@pytest.mark.parametrize("bounds", [(20, 0), (5, 5), (0, math.inf), (math.nan, 1)])
def test_unusable_hypotheses_are_refused(bounds):
    with pytest.raises(UsageError, match="--sprt 0,20"):
        Sprt(*bounds)


@pytest.mark.parametrize("points", [0, -1, math.inf, math.nan])
def test_an_unusable_tolerance_is_refused(points):
    with pytest.raises(UsageError, match="above 0"):
        UntilSure(points)


@pytest.mark.parametrize(
    ("require", "mean", "passed"),
    [
        *(("better", mean, mean > 0) for mean in (900, 0, -900)),
        *(("not-worse", mean, mean > -500) for mean in (900, 0, -200, -500, -900)),
    ],
)
def test_a_requirement_is_met_only_by_a_bot_that_has_it(require, mean, passed):
    state = judged(UntilSure(500, require=Requirement(require)), noisy(mean, 4000)).state
    assert (state.is_over, state.passed) == (True, passed)


def test_a_small_loss_is_not_worse_however_clear_it_is():
    games = with_margins([(-600, -600)] * 200)
    assert judged(UntilSure(1300), games).state.decision in ("b", "within")
    assert judged(UntilSure(1300, require=Requirement.NOT_WORSE), games).state.passed


@pytest.mark.parametrize("require", Requirement)
def test_a_forfeit_fails_a_requirement_at_once_unless_it_is_the_opponents(require):
    rule = UntilSure(200, require=require)
    evidence = judged(rule, [Outcome("bo", "ada", 1, 7, fault="crash"), *noisy(900, 500)])
    assert (evidence.deciding_deal, evidence.state.passed) == (7, False)
    assert not judged(rule, [Outcome("bo", "ada", 0, 7, fault="crash")]).state.is_over
