"""Ratings and comparisons when every pairing plays the same deals."""

import random

import pytest
from scipy import stats

from handfoot_harness.formatting.figures import comparison_notes
from handfoot_harness.ratings import Outcome, Tally, summarize


def random_deals(seed, count=60):
    rng = random.Random(seed)
    return [(round(rng.gauss(0, 3000)), round(rng.gauss(0, 3000))) for _ in range(count)]


def gauntlet(challengers, same_deals=True):
    """Each challenger has its two margins for each deal. None is a game that it forfeited."""
    tally = Tally(["first", *challengers], same_deals=same_deals)
    for name, deals in challengers.items():
        for deal, margins in enumerate(deals):
            for margin in margins:
                fault = "crash" if margin is None else None
                tally.add(Outcome(name, "first", int((margin or 0) > 0), deal, margin, fault))
    return tally


def interval(results, name):
    return next(one.elo95 for one in results.standings if one.name == name)


def test_copies_on_the_same_deals_tell_no_more_about_their_opponent_than_one_of_them():
    deals = random_deals(1)
    one = interval(summarize(gauntlet({"a": deals}), anchor=("a", 0)), "first")
    copies = dict.fromkeys("abcd", deals)
    # The opponent is four fifths of its lead away from the mean rating.
    assert interval(summarize(gauntlet(copies)), "first") == pytest.approx(0.8 * one, rel=0.05)
    assert interval(summarize(gauntlet(copies, same_deals=False)), "first") == pytest.approx(
        0.4 * one, rel=0.05
    )


def test_the_distance_between_copies_is_known_well_but_not_exactly():
    copies = dict.fromkeys("ab", random_deals(1))
    shared, separate = (summarize(gauntlet(copies, same), anchor=("a", 0)) for same in (True, False))
    assert 0 < interval(shared, "b") < interval(separate, "b") / 5


def test_a_comparison_is_a_paired_t_interval():
    a, b = random_deals(1), random_deals(2)
    (comparison,) = summarize(gauntlet({"a": a, "b": b})).comparisons
    assert (comparison.a, comparison.b, comparison.opponent, comparison.deals) == ("a", "b", "first", 60)

    def reference(value):
        of_a, of_b = ([sum(map(value, deal)) / 2 for deal in deals] for deals in (a, b))
        low, high = stats.ttest_rel(of_a, of_b).confidence_interval()
        return pytest.approx(((low + high) / 2, (high - low) / 2), rel=0.005)

    assert (comparison.margin.mean, comparison.margin.half_width) == reference(int)
    # Deals that gave both the same score widen its interval a little.
    assert (comparison.score, comparison.score95) == reference(lambda margin: margin > 0)


def test_a_comparison_uses_only_deals_that_both_have_finished():
    deals = random_deals(1)
    results = summarize(gauntlet({"a": deals, "b": [*deals[:20], deals[20][:1]], "c": []}))
    assert [(one.a, one.b, one.deals, one.margin.mean) for one in results.comparisons] == [("a", "b", 20, 0)]


def test_a_forfeit_is_lost_in_the_margin_and_in_the_score():
    (comparison,) = summarize(gauntlet({"a": [(5, 5), (5, None)], "b": [(1, 1), (5, 5)]})).comparisons
    assert (comparison.margin.mean, comparison.margin.deals, comparison.forfeited_deals) == (
        (8 - 24_305) / 4,
        2,
        1,
    )
    assert comparison.score == -0.25


def test_the_notes_name_a_better_challenger_and_those_that_played_identically():
    deals = random_deals(1)
    ahead = [(one + 5000, other) for one, other in random_deals(2)]
    assert comparison_notes(summarize(gauntlet({"a": deals, "b": ahead, "c": deals})).comparisons)[1:] == [
        "At least 95% sure: b is better than a; b is better than c.",
        "a and c played identically.",
    ]


def test_a_very_large_difference_shows_in_ten_deals_even_if_both_lose_every_game():
    weak, weaker = (
        [(one - gap, other - gap) for one, other in random_deals(gap, 10)] for gap in (9000, 19_000)
    )
    comparisons = summarize(gauntlet({"a": weak, "b": weak, "c": weaker})).comparisons
    assert [one.better for one in comparisons] == [None, "a", "b"]


def test_eight_equal_challengers_seldom_get_a_better_one():
    def names_one(run):
        challengers = {name: random_deals(f"{run}{name}", 20) for name in "abcdefgh"}
        return any(one.better for one in summarize(gauntlet(challengers)).comparisons)

    assert sum(map(names_one, range(40))) <= 2


def test_many_challengers_are_each_compared_with_the_first():
    results = summarize(gauntlet({name: random_deals(name, 3) for name in "abcdefghi"}))
    assert [one.a + one.b for one in results.comparisons] == ["a" + other for other in "bcdefghi"]


def test_only_a_gauntlet_on_the_same_deals_has_comparisons():
    challengers = dict.fromkeys("ab", random_deals(1, 3))
    assert "comparisons" not in summarize(gauntlet(challengers, same_deals=False)).to_json()
    round_robin = gauntlet(challengers)
    round_robin.add(Outcome("a", "b", 1, 0, 5))
    assert summarize(round_robin).to_json()["comparisons"] == []
