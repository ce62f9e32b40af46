import random
import re

import pytest

from handfoot_harness.ratings import Outcome, SequentialTest, Sprt, UntilSure, summarize
from handfoot_harness.ratings.summary import summarize_pairing
from handfoot_harness.ratings.tally import PairingTally
from handfoot_harness.ratings.verdict import verdict
from tests.ratings.tallies import of_deals, tally_of, with_margins


@pytest.mark.parametrize(
    ("deals", "words"),
    [
        ([5, 0, 20, 0, 25], r"ada is stronger than bo, by 147 ± \d+ Elo \(99.\d% sure\)"),
        ([22, 0, 23, 0, 5], r"bo is stronger than ada, .*\(9\d(.\d)?% sure\)"),
        ([18, 0, 25, 0, 7], "Not sure yet: bo leads"),
        ([0, 0, 0, 0, 10], r"ada is stronger than bo.*98.9% sure"),
        ([10, 0, 25, 0, 15], r"Not sure yet: ada leads .* about [\d,]+ more games"),
        ([12, 0, 26, 0, 12], r"Too close to call.* about [\d,]+ more games"),
        ([2400, 0, 5200, 0, 2400], "about level"),
        ([0, 0, 0, 0, 2], "Too few games"),
    ],
)
def test_a_match_ends_in_a_sentence(deals, words):
    assert re.search(words, summarize(of_deals(deals)).verdict)


def test_the_games_it_asks_for_would_settle_a_gap_of_that_size():
    deals = [10, 0, 25, 0, 15]
    more = int(re.search(r"about ([\d,]+) more", summarize(of_deals(deals)).verdict)[1].replace(",", ""))
    times = round((100 + more) / 100)
    assert "is stronger" in summarize(of_deals([count * times for count in deals])).verdict
    assert "is stronger" not in summarize(of_deals([count * (times // 3) for count in deals])).verdict


@pytest.mark.parametrize("share_played_differently", [1, 0.2])
def test_equal_bots_seldom_get_a_winner_however_often_the_match_is_extended(share_played_differently):
    rng, looks = random.Random(1), {5, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300}

    def gets_a_winner():
        tally = PairingTally("ada", "bo")
        for deal in range(1, max(looks) + 1):
            cards, differs = rng.gauss(0, 2000), rng.random() < share_played_differently
            for side in (1, -1):
                luck = round(side * cards + differs * rng.gauss(0, 2000))
                margin = luck + round(differs * rng.gauss(0, 2000))
                tally.add(2 * (margin > 0), deal, margin, luck=luck)
            if deal in looks and "is stronger than" in verdict(summarize_pairing(tally, None, True), tally):
                return True
        return False

    assert sum(gets_a_winner() for _ in range(200)) <= 10


@pytest.mark.parametrize("rule", [None, UntilSure(200), Sprt(0, 5)])
@pytest.mark.parametrize("deals", [1, 50])
def test_bots_that_played_identically_are_told_so(rule, deals):
    games, test = (
        with_margins([(deal + 1, -deal - 1) for deal in range(deals)]),
        rule and SequentialTest(rule),
    )
    for game in games if test else ():
        test.add(game)
    sentence = summarize(tally_of(games), test=test).verdict
    assert sentence.startswith("ada and bo played identically") and "more games" not in sentence


def test_one_deal_with_another_result_shows_that_bots_are_not_identical():
    assert "identically" not in summarize(tally_of(with_margins([(9, -9)] * 49 + [(9, -4)]))).verdict


def test_points_speak_when_wins_cannot():
    games = with_margins([(3000, -100), (2500, -300), (2000, 100), (-100, -200)] * 8)
    assert summarize(tally_of(games)).verdict.startswith("ada is stronger than bo, by 862 ± 221 points")


def test_it_says_when_wins_and_points_disagree():
    games = with_margins([(10, 10), (10, 10), (10, -9000)] * 40)
    assert "ada wins more games, and bo scores more" in summarize(tally_of(games)).verdict


def test_it_says_how_many_games_were_forfeited():
    games = [Outcome("ada", "bo", 1, game // 2, fault="crash") for game in range(20)]
    assert "20 forfeits count as losses by 24,300 points" in summarize(tally_of(games)).verdict


@pytest.mark.parametrize(
    ("rule", "deals", "words"),
    [
        (Sprt(0, 50), [(9, 9)] * 99, "H1 accepted: ada is stronger than bo"),
        (Sprt(0, 50), [(-9, -9)] * 99, r"H0 accepted: ada falls short of \+50 Elo"),
        (Sprt(0, 5), [(9, 9), (-9, -9)] * 9, r"not decided .* about [\d,]+ more games"),
        (Sprt(-50, 50), [(9, -8)] * 99, "split every deal"),
        (UntilSure(200), [(-900, -900)] * 99, "bo is ahead of ada .* 900 points"),
        (UntilSure(200), [(9, -9)] * 150, "within 200 points a game"),
        (UntilSure(200), [(9, -8), (8, -9)] * 25, "Not sure yet: the points are level"),
        (UntilSure(200), [(900, 900), (-800, -800)] * 15, r"Not sure yet.* about [\d,]+ more games"),
        (UntilSure(200), [(9, 9)], "Too few games"),
    ],
)
def test_a_sequential_test_ends_in_a_sentence(rule, deals, words):
    evidence, games = SequentialTest(rule), with_margins(deals)
    for game in games:
        evidence.add(game)
    assert re.search(words, summarize(tally_of(games), test=evidence).verdict)
