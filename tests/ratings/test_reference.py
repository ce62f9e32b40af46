"""The figures of public tools, and choix on random tables."""

import itertools
import json
import math
import random
from pathlib import Path

import choix
import numpy as np
import pytest

from handfoot_harness.ratings import Sprt, summarize
from tests.ratings.tallies import of_deals, of_games

CASES = json.loads((Path(__file__).parent.parent / "cases" / "ratings.json").read_text())


@pytest.mark.parametrize("case", CASES["pairs"], ids=lambda case: str(case["pentanomial"]))
def test_a_pairing_has_the_reference_figures(case):
    [pairing] = summarize(of_deals(case["pentanomial"]), sprt=Sprt(case["elo0"], case["elo1"])).pairings
    assert list(pairing.pentanomial) == case["pentanomial"]
    assert pairing.elo == pytest.approx(case["elo"], abs=0.05)
    assert pairing.elo95 == pytest.approx(case["elo95"], abs=0.05)
    assert pairing.los == pytest.approx(case["los"], abs=1e-4)
    assert pairing.sprt.llr == pytest.approx(case["llr"], abs=0.005)


@pytest.mark.parametrize("case", CASES["tables"], ids=lambda case: f"{len(case['elo'])} bots")
def test_a_table_has_the_reference_ratings(case):
    rows = [(row["a"], row["b"], row["wins"], row["draws"], row["losses"]) for row in case["results"]]
    standings = summarize(of_games(*rows)).standings
    assert {one.name: one.elo for one in standings} == pytest.approx(case["elo"], abs=0.5)
    assert [one.name for one in standings] == sorted(case["elo"], key=case["elo"].get, reverse=True)


@pytest.mark.parametrize("seed", range(10))
def test_a_random_table_agrees_with_choix(seed):
    rng = random.Random(seed)
    size = rng.randint(3, 12)
    points, rows = np.zeros((size, size)), []
    for a, b in itertools.combinations(range(size), 2):
        if b == a + 1 or rng.random() < 0.5:
            wins, draws, losses = rng.randint(1, 60), rng.randint(0, 3), rng.randint(1, 60)
            points[a, b], points[b, a] = wins + draws / 2, losses + draws / 2
            rows.append((str(a), str(b), wins, draws, losses))
    logits = choix.ilsr_pairwise_dense(points, max_iter=1000)
    expected = {str(bot): logit * 400 / math.log(10) for bot, logit in enumerate(logits - logits.mean())}
    found = {one.name: one.elo for one in summarize(of_games(*rows)).standings}
    assert found == pytest.approx(expected, abs=0.01)
