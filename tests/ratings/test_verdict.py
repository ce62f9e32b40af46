import re

import pytest

from handfoot_harness.ratings import Outcome, SequentialTest, Sprt, UntilSure, summarize
from tests.ratings.tallies import of_deals, tally_of, with_margins


@pytest.mark.parametrize(
    ("deals", "words"),
    [
        ([5, 0, 20, 0, 25], r"ada is stronger than bo, by 147 ± \d+ Elo \(over 99.9% sure\)"),
        ([18, 0, 25, 0, 7], r"bo is stronger than ada, .*\(9\d.\d% sure\)"),
        ([0, 0, 0, 0, 10], r"ada is stronger than bo.*over 99.9% sure"),
        ([6, 0, 0, 0, 0], r"bo is stronger than ada.*98.4% sure"),
        ([10, 0, 25, 0, 15], r"Not sure yet: ada leads .* about \d+ more games"),
        ([12, 0, 26, 0, 12], r"Too close to call.* about [\d,]+ more games"),
        ([1200, 0, 2600, 0, 1200], "about level"),
        ([0, 0, 0, 0, 2], "Too few games"),
    ],
)
def test_a_match_ends_in_a_sentence(deals, words):
    assert re.search(words, summarize(of_deals(deals)).verdict)


def test_the_games_it_asks_for_would_settle_a_gap_of_that_size():
    deals = [10, 0, 25, 0, 15]
    more = int(re.search(r"about (\d+) more", summarize(of_deals(deals)).verdict)[1])
    times = round((100 + more) / 100)
    assert "is stronger" in summarize(of_deals([count * times for count in deals])).verdict
    assert "is stronger" not in summarize(of_deals([count * (times // 3) for count in deals])).verdict


def test_points_speak_when_wins_cannot():
    games = with_margins([(3000, -100), (2500, -300), (2000, 100), (-100, -200)] * 10)
    assert summarize(tally_of(games)).verdict.startswith("ada outscores bo by 862")


def test_it_says_when_wins_and_points_disagree():
    games = with_margins([(10, 10), (10, 10), (10, -9000)] * 30)
    assert "ada wins more games, and bo scores more" in summarize(tally_of(games)).verdict


def test_it_says_how_many_deals_were_forfeited():
    games = [Outcome("ada", "bo", 1, game // 2, fault="crash") for game in range(20)]
    assert "keep 10 deals out of the margin" in summarize(tally_of(games)).verdict


@pytest.mark.parametrize(
    ("rule", "deals", "words"),
    [
        (Sprt(0, 50), [(9, 9)] * 99, "H1 accepted: ada is stronger than bo"),
        (Sprt(0, 50), [(-9, -9)] * 99, r"H0 accepted: ada falls short of \+50 Elo"),
        (Sprt(0, 5), [(9, 9), (-9, -9)] * 9, r"not decided .* about [\d,]+ more games"),
        (Sprt(-50, 50), [(9, -9)] * 99, "split every deal"),
        (UntilSure(200), [(-900, -900)] * 99, "bo is ahead of ada .* 900 points"),
        (UntilSure(200), [(9, -9)] * 150, "within 200 points a game"),
        (UntilSure(200), [(9, -9)] * 50, "Not sure yet: the points are level"),
        (UntilSure(200), [(900, 900), (-800, -800)] * 15, r"Not sure yet.* about [\d,]+ more games"),
        (UntilSure(200), [(9, 9)], "Too few games"),
    ],
)
def test_a_sequential_test_ends_in_a_sentence(rule, deals, words):
    evidence, games = SequentialTest(rule), with_margins(deals)
    for game in games:
        evidence.add(game)
    assert re.search(words, summarize(tally_of(games), test=evidence).verdict)
