import random
from dataclasses import replace

import pytest

from handfoot import PARTNERS, Rules
from handfoot_harness.ratings import Outcome, SequentialTest, Sprt, Tally, UntilSure, summarize
from handfoot_harness.ratings.forfeits import heavy_loss, worst_case
from handfoot_harness.report.formatting import margin, margin_notes
from tests.ratings.tallies import tally_of, with_margins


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


@pytest.mark.parametrize("seed", range(5))
def test_quitting_its_worst_games_does_not_put_either_bot_ahead(seed):
    played = list(games(-177, ada_quits, seed=seed))
    assert decision(played) == "forfeits"
    mirrored = [replace(one.seen_by("bo"), a="ada", b="bo") for one in played]
    assert decision(mirrored) == "forfeits"


def test_quitting_does_not_make_a_weaker_bot_level():
    assert decision(games(-500, ada_quits)) == "forfeits"


def test_the_opponents_crashes_do_not_pay_for_a_bots_own_forfeits():
    def both(points, rng):
        return "bo" if rng.random() < 0.15 else ada_quits(points, rng)

    assert decision(games(0, both)) == "forfeits"


@pytest.mark.parametrize("loser", ["ada", "bo"])
def test_a_rare_crash_does_not_cost_a_stronger_bot_its_verdict(loser):
    assert decision(games(2000, lambda _, rng: loser if rng.random() < 0.02 else None)) == "a"


def test_the_closing_sentence_does_not_praise_a_margin_that_quitting_made():
    results = match(games(-50, ada_quits, deals=300))
    [pairing] = results.pairings
    assert pairing.margin.mean > pairing.margin.half_width
    assert "outscores" not in results.verdict
    assert "not if each game that ada forfeited counts as a loss by 24,300 points" in results.verdict


def test_quitting_cannot_raise_the_evidence_of_sprt():
    honest, quitting = (
        summarize(tally_of(games(0, quits, deals=200)), sprt=Sprt(0, 20)).pairings[0].sprt.llr
        for quits in (lambda *_: None, ada_quits)
    )
    assert quitting == honest


def test_the_heavy_loss_grows_with_the_rules_and_with_the_margins_seen():
    def loss(rules, widest):
        tally = Tally(rules=rules)
        for game in with_margins([(5, widest)]):
            tally.add(game)
        return heavy_loss(tally.pairings[0])

    assert loss(PARTNERS, 100) == 24_300
    assert loss(Rules(decks=10, rounds=20, out_bonus=10_000), 100) == 600_000
    assert loss(PARTNERS, -40_000) == 80_000


def test_the_worst_case_is_the_margin_with_the_losses_written_in():
    played = with_margins([(100, 300)])
    played += [forfeit("ada", 1), Outcome("ada", "bo", 1, 1, 700)]
    played += [forfeit("ada", 2), forfeit("ada", 2), forfeit("ada", 3), forfeit("bo", 3)]
    played += [Outcome("ada", "bo", 0, 4, -50), forfeit("bo", 4)]
    [pairing], loss = tally_of(played).pairings, 24_300
    for for_a, deals in (
        (True, [(100, 300), (-loss, 700), (-loss, -loss), (-loss, 0)]),
        (False, [(100, 300), (0, loss), (-50, loss)]),
    ):
        assert worst_case(pairing, for_a=for_a) == tally_of(with_margins(deals)).pairings[0].margins


def test_a_margin_is_marked_for_both_bots_of_a_forfeited_deal_and_for_no_other():
    played = [*with_margins([(100, 300)]), forfeit("ada", 1), forfeit("ada", 1)]
    results = summarize(tally_of([*played, Outcome("ada", "cy", 0, margin=-200)]))
    assert {one.name: margin(one) for one in results.standings} == {"ada": "0†", "bo": "-200†", "cy": "+200"}
    assert [margin(one) for one in results.pairings] == ["+200†", "-200"]
    assert margin_notes(results.pairings) and not margin_notes(results.pairings[1:])
