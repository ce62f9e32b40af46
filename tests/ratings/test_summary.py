import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from handfoot_harness.errors import UsageError
from handfoot_harness.ratings import Outcome, Sprt, Tally, summarize
from handfoot_harness.ratings.margins import MarginSums
from tests.ratings.tallies import of_deals, of_games, tally_of, with_margins


def test_a_sweep_is_finite_marked_and_grows_with_its_length():
    short, long = (summarize(of_deals([0, 0, 0, 0, deals])) for deals in (10, 1000))
    for results in (short, long):
        [pairing], (winner, loser) = results.pairings, results.standings
        assert pairing.widened and winner.penalized and loser.penalized
        assert 0 < pairing.elo - pairing.elo95 < pairing.elo < 2000
        assert winner.elo - loser.elo == pytest.approx(pairing.elo, abs=0.01)
    assert long.pairings[0].elo > short.pairings[0].elo


def test_split_deals_give_a_level_result_that_is_not_certain():
    few, many = (summarize(of_deals([0, 0, deals, 0, 0])) for deals in (10, 1000))
    assert (few.pairings[0].elo, few.pairings[0].los) == (0, 0.5)
    assert few.pairings[0].elo95 > 80 and few.standings[0].elo95 > 40
    assert 0 < many.pairings[0].elo95 < 5


def test_a_half_played_deal_counts_as_a_game_but_not_as_a_deal():
    games = with_margins([(500, -100), (300, 100), (9000,)])
    results = summarize(tally_of(games))
    [pairing] = results.pairings
    assert (results.games, pairing.wins, pairing.pentanomial) == (5, 4, (0, 0, 1, 0, 1))
    assert (pairing.margin.mean, pairing.margin.deals) == (200, 2)


def test_a_bot_that_forfeits_everything_is_last_and_alone_in_being_marked():
    tally = of_games(("ada", "bo", 12, 0, 8))
    for other in ("ada", "bo"):
        for game in range(20):
            tally.add(Outcome("broken", other, 0, game // 2, fault="crash"))
    results = summarize(tally)
    assert [(one.name, one.penalized) for one in results.standings] == [
        ("ada", False),
        ("bo", False),
        ("broken", True),
    ]
    assert [one.faults["crash"] for one in results.standings] == [0, 0, 40]
    assert results.standings[2].margin == -24_300
    assert [one.forfeited_deals for one in results.pairings] == [0, 10, 10]


def test_groups_that_never_met_are_rated_apart():
    results = summarize(of_games(("y", "z", 9, 0, 1), ("a", "b", 6, 0, 4), ("b", "c", 6, 0, 4)))
    assert [(one.name, one.group) for one in results.standings] == [
        *zip("abcyz", (1, 1, 1, 2, 2), strict=True)
    ]
    for group in (1, 2):
        assert sum(one.elo for one in results.standings if one.group == group) == pytest.approx(0, abs=1e-4)


def test_bots_without_games_have_unknown_ratings():
    results = summarize(Tally(["ada", "bo"]), anchor=("bo", 1000))
    assert [(one.elo, one.elo95, one.games) for one in results.standings] == [(None, None, 0)] * 2
    assert results.anchor is None and results.verdict is None


def test_an_anchor_moves_the_table_and_keeps_the_gaps():
    tally = of_games(("ada", "bo", 30, 0, 10), ("bo", "cy", 25, 0, 15))
    free, fixed = summarize(tally).standings, summarize(tally, anchor=("BO", 1500)).standings
    assert (fixed[1].elo, fixed[1].elo95) == (1500, 0)
    assert [one.elo - 1500 for one in fixed] == pytest.approx([one.elo - free[1].elo for one in free])


def test_an_unknown_anchor_is_refused_with_the_choices():
    with pytest.raises(UsageError, match="Choose from: ada, bo"):
        summarize(of_games(("ada", "bo", 1, 0, 1)), anchor=("cy", 0))


def test_deals_whose_games_end_alike_widen_the_table():
    alike, apart = (
        summarize(of_deals(deals)).standings[0] for deals in ([50, 0, 0, 0, 50], [5, 0, 90, 0, 5])
    )
    unpaired = summarize(of_games(("ada", "bo", 100, 0, 100))).standings[0]
    assert alike.elo95 == pytest.approx(unpaired.elo95 * 2**0.5, rel=0.02)
    assert apart.elo95 < unpaired.elo95 / 2


def test_the_margin_has_students_interval_over_whole_deals():
    rng = random.Random(1)
    deals = [(rng.randint(-3000, 4000), rng.randint(-3000, 4000)) for _ in range(15)]
    results = summarize(tally_of(with_margins(deals)))
    [pairing] = results.pairings
    low, high = stats.ttest_1samp([sum(deal) / 2 for deal in deals], 0).confidence_interval()
    assert pairing.margin.mean == pytest.approx((low + high) / 2)
    assert pairing.margin.half_width == pytest.approx((high - low) / 2)
    assert (pairing.margin.deals, pairing.forfeited_deals) == (15, 0)
    assert {one.name: one.margin for one in results.standings}["bo"] == -pairing.margin.mean


@pytest.mark.parametrize("share_played_differently", [0.1, 0.25, 0.5])
def test_the_margins_interval_holds_the_truth_for_near_copies_after_20_games(share_played_differently):
    rng, held = random.Random(1), []
    for _ in range(2000):
        sums = MarginSums()
        for _ in range(10):
            sums.add(round(rng.gauss(1000, 3000)) if rng.random() < share_played_differently else 0)
        if (margin := sums.margin()).half_width:
            held.append(abs(margin.mean - 500 * share_played_differently) <= margin.half_width)
    assert sum(held) >= 0.95 * len(held)


def test_deals_that_all_tie_give_a_margin_without_an_interval():
    [pairing] = summarize(tally_of(with_margins([(700, -700)] * 10))).pairings
    assert (pairing.margin.mean, pairing.margin.half_width, pairing.margin.deals) == (0, None, 10)


def test_a_pairing_is_seen_from_the_bot_named_first():
    [pairing] = summarize(tally_of([Outcome("ada", "zed", 1, margin=70)], names=["zed", "ada"])).pairings
    assert (pairing.a, pairing.losses, pairing.margin.mean) == ("zed", 1, -70)


@st.composite
def leagues(draw):
    games = []
    for a, b in draw(st.sets(st.sampled_from(["ab", "ac", "bc", "cd", "de", "ef", "fg"]))):
        usual = draw(st.sampled_from([(0,), (1,), (0.5,), (0, 1), (0, 0.5, 1)]))
        scores = draw(st.lists(st.sampled_from(usual), min_size=1, max_size=12)) * draw(
            st.sampled_from([1, 9])
        )
        games += [Outcome(a, b, one, game // 2, round(900 * one - 450)) for game, one in enumerate(scores)]
    return games


@given(leagues(), st.randoms(use_true_random=False))
@settings(max_examples=60, deadline=None, derandomize=True, database=None)
def test_any_games_give_strict_json_whatever_their_order(games, rng):
    results = summarize(tally_of(games), sprt=Sprt(0, 20))
    json.dumps(results.to_json(), allow_nan=False)
    assert all(abs(one.elo) < 5000 and 0 < one.elo95 < 5000 for one in results.standings)
    mixed = [game.seen_by(game.b) for game in games]
    random.Random(rng.random()).shuffle(mixed)
    assert summarize(tally_of(mixed), sprt=Sprt(0, 20)) == results
