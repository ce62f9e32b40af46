"""Stopping rules, gauntlets and anchors, from the command line."""

import pytest

from handfoot_harness.ratings import Sprt
from handfoot_harness.ratings.results_csv import read_tally


@pytest.mark.slow
def test_sprt_stops_at_the_deciding_deal_and_rate_agrees(handfoot):
    match = "match", "steady", "random", "--sprt", "0,200", "--seed", "1", "--out", "run", *handfoot.quick
    results = handfoot.json(*match)
    [pairing] = results["pairings"]
    assert pairing["sprt"]["decision"] == "H1" and results["finished"]
    assert results["games"] == 2 * sum(pairing["pentanomial"])
    steady, random = results["play"]
    assert steady["dirty_canastas"] > random["dirty_canastas"]
    assert steady["piles_taken"] == random["piles_given"]

    games = handfoot("report", "run", "--csv", "--rows", "games").stdout
    del pairing["adjusted_margin"], pairing["adjusted_margin95"]
    assert handfoot.json("rate", "-", "--sprt", "0,200", input=games)["pairings"] == [pairing]
    one_deal_less = "\n".join(games.splitlines()[:-2])
    assert Sprt(0, 200).judge(read_tally(one_deal_less, "games.csv").pairings[0]).decision is None


@pytest.mark.slow
def test_until_sure_goes_on_after_a_cap_and_ends_in_a_sentence(handfoot):
    flags = "--until-sure", "--games", "4", "--seed", "1", "--out", "run", *handfoot.quick
    capped = handfoot("match", "random", "steady", *flags).stdout
    assert capped.startswith("4 games") and capped.splitlines()[-1].startswith("Too few games")
    output = handfoot("resume", "run", "--games", "1000", "--jobs", "1").stdout
    assert int(output.split()[0]) < 100
    assert output.splitlines()[-1].startswith("steady is ahead of random (at least 95% sure)")
    assert "In a round, steady gains" in output


@pytest.mark.slow
def test_a_gauntlet_plays_only_its_first_bot_and_an_anchor_fixes_a_rating(handfoot):
    flags = "--gauntlet", "--anchor", "greedy=1000", "--games", "4", "--seed", "1", *handfoot.quick
    results = handfoot.json("tournament", "steady", "greedy", "random", *flags)
    assert [(one["a"], one["b"]) for one in results["pairings"]] == [
        ("steady", "greedy"),
        ("steady", "random"),
    ]
    elo = {one["name"]: one["elo"] for one in results["standings"]}
    assert elo["greedy"] == 1000 and elo["random"] < elo["steady"]
