import random

import pytest

from handfoot import PARTNERS, Rules
from handfoot_harness.ratings import Outcome, SequentialTest, Sprt, Tally, UntilSure, summarize
from handfoot_harness.ratings.forfeits import forfeit_loss
from tests.ratings.tallies import tally_of, with_margins
from tests.report.runs import reference_records


def forfeit(loser, deal):
    return Outcome("ada", "bo", int(loser == "bo"), deal, fault="illegal")


def games(lead, quits, deals=1500, spread=3000, seed=1):
    """Games in which ada's true lead is `lead`. `quits` names the bot that forfeits a game, or nobody."""
    rng = random.Random(seed)
    for game in range(2 * deals):
        points = round(rng.gauss(lead, spread))
        loser = quits(points, rng)
        yield forfeit(loser, game // 2) if loser else Outcome("ada", "bo", points > 0, game // 2, points)


def match(played, rule=None, rules=PARTNERS):
    tally, evidence = Tally(["ada", "bo"], rules), rule and SequentialTest(rule, "ada", rules)
    for game in played:
        tally.add(game)
        if evidence:
            evidence.add(game)
            if evidence.deciding_deal is not None:
                break
    return summarize(tally, test=evidence)


def decision(played, rules=PARTNERS):
    return match(played, UntilSure(200), rules).pairings[0].until_sure.decision


def ada_quits(points, _):
    return "ada" if points < -4500 else None


def figures(played):
    """Every figure of ada's in which more is better."""
    results = summarize(tally_of(played), sprt=Sprt(0, 20))
    [pairing], [ada] = results.pairings, [one for one in results.standings if one.name == "ada"]
    return [ada.elo, ada.margin, pairing.elo, pairing.los, pairing.margin.mean, pairing.sprt.llr]


@pytest.mark.parametrize("behind", [0, 2000, 4500, 8000])
def test_no_figure_gets_better_because_a_bot_quits_when_it_is_behind(behind):
    honest = figures(games(-500, lambda *_: None, deals=200))
    quitting = figures(games(-500, lambda points, _: "ada" if points < -behind else None, deals=200))
    assert quitting != honest
    assert all(after <= before for after, before in zip(quitting, honest, strict=True))


@pytest.mark.parametrize("lead", [0, -177, -500])
def test_a_bot_that_quits_its_worst_games_is_behind(lead):
    assert decision(games(lead, ada_quits)) == "b"


def test_a_match_in_which_both_bots_keep_forfeiting_ends():
    assert decision(games(0, lambda _, rng: rng.choice(["ada", "bo"]))) == "forfeits"


@pytest.mark.parametrize("loser", ["ada", "bo"])
def test_a_rare_crash_does_not_cost_a_stronger_bot_its_verdict(loser):
    assert decision(games(2000, lambda _, rng: loser if rng.random() < 0.02 else None)) == "a"


def test_a_forfeit_is_the_same_loss_for_one_bot_as_it_is_a_win_for_the_other():
    played = [*with_margins([(100, 300)]), forfeit("ada", 1), Outcome("ada", "bo", 1, 1, 700)]
    results = summarize(tally_of(played))
    [pairing], mean = results.pairings, (100 + 300 - 24_300 + 700) / 4
    assert (pairing.margin.mean, pairing.margin.deals, pairing.forfeited_deals) == (mean, 2, 1)
    assert {one.name: one.margin for one in results.standings} == {"ada": mean, "bo": -mean}
    assert results.verdict.endswith("1 forfeit counts as a loss by 24,300 points.")


@pytest.mark.parametrize(
    ("given", "counted"),
    [(None, -24_300), (-50, -24_300), (900, -24_300), (30_000, -30_000), (-30_000, -30_000)],
)
def test_a_margin_that_comes_with_a_forfeit_can_only_make_it_worse(given, counted):
    [pairing] = summarize(tally_of([Outcome("ada", "bo", 0, None, given, "crash")])).pairings
    assert pairing.margin.mean == counted


def test_forfeits_alone_give_no_margin_to_results_without_points():
    played = [forfeit("ada", 0), forfeit("ada", 0), Outcome("ada", "bo", 1, 1), Outcome("ada", "bo", 1, 1)]
    assert summarize(tally_of(played)).pairings[0].margin is None


def test_a_forfeit_loses_by_more_than_any_reference_game_and_grows_with_the_rules():
    assert all(abs(one.totals[0] - one.totals[1]) < forfeit_loss(one.rules) for one in reference_records())
    assert forfeit_loss(Rules(decks=10, rounds=20, out_bonus=10_000)) == 600_000
    assert forfeit_loss(Rules(clean_bonus=5000)) == 240_300
