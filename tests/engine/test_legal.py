"""The legal lists, against recorded games and against an exhaustive search."""

import json
import lzma
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from handfoot import ACTIONS, Game, Kind, Record, Rules, Team, View, verify
from tests.engine import plain_rules
from tests.engine.positions import any_house_rules, choose, walk

SHORT_AND_LONG = [0, pytest.param(1, marks=pytest.mark.slow)]


@pytest.mark.parametrize(("name", "count"), [("records", 29), ("house-rules", 47)])
def test_every_legal_list_and_score_of_the_recorded_games_agrees(name, count):
    with lzma.open(Path(__file__).parent.parent / "cases" / f"{name}.jsonl.xz", "rt") as lines:
        games = [json.loads(line) for line in lines]
    assert len(games) == count
    for written in games:
        game = Game(Rules.from_json(written["rules"]), [played["deck"] for played in written["rounds"]])
        for played in written["rounds"]:
            state = game.round
            for action, legal in zip(played["actions"], played["legal"], strict=True):
                assert sorted(game.legal) == legal
                game.apply(action)
            assert state.is_over
            assert list(state.scores) == played["scores"]
        assert game.is_over
        assert list(game.totals) == written["totals"]
        assert game.record().to_json(legal=True)["rounds"] == written["rounds"]
        assert game.rules.to_json() == written["rules"]
        verify(Record.from_json(written))


def agrees(view):
    assert set(view.legal) == plain_rules.legal(view), view
    assert list(view.legal) == [action for action in ACTIONS if action in view.legal]


@pytest.mark.parametrize("long", SHORT_AND_LONG)
def test_an_exhaustive_search_agrees_in_random_play(long):
    seen = Counter()
    for seed in range(400 if long else 25):
        for state in walk(seed):
            if not state.is_over:
                agrees(state.view())
                seen.update(action.kind for action in state.legal)
    assert set(seen) == set(Kind)


def follow(view, rng):
    """Check each step of one way through the turn. Returns how many there were."""
    steps = 0
    while view:
        agrees(view)
        view, steps = view.after(choose(rng, view.legal, 1)), steps + 1
    return steps


@pytest.mark.parametrize("long", SHORT_AND_LONG)
def test_an_exhaustive_search_agrees_on_openings_with_many_wilds_and_long_ranks(long):
    rng, openings = random.Random(long), 0
    for _ in range(10_000 if long else 400):
        thresholds = rng.choice([[], [], [rng.randint(15, 300)]])
        rules = Rules(decks=10, thresholds=thresholds, wilds=rng.choice(["fewer", "half"]))
        ranks = rng.sample("45678KA", rng.randint(1, 4))
        hand = "".join(rank * rng.choice([1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 10]) for rank in ranks)
        hand += "2" * rng.choice([0, 0, 1, 2, 3, 5]) + "X" * rng.choice([0, 0, 1, 2]) + "B"
        teams = (Team(total=rng.choice([0, 2500, 5000, 7500, 7500])), Team())
        pile, phase = "X2" + rng.choice(ranks), rng.choice(["draw", "play", "play"])
        openings += follow(View(rules=rules, hand=hand, teams=teams, pile=pile, phase=phase), rng) > 1
    assert openings > 100


@pytest.mark.parametrize("long", SHORT_AND_LONG)
def test_an_exhaustive_search_agrees_on_the_last_cards_of_a_back_hand(long):
    rng = random.Random(long)
    for _ in range(40_000 if long else 1500):
        needs = {"out_clean": rng.randint(0, 2), "out_dirty": rng.randint(0, 2)}
        rules = replace(any_house_rules(rng), players=4, decks=10, thresholds=[], **needs)
        melds = [rank * rng.randint(2, 6) + "2" * rng.randint(0, 2) for rank in rng.sample("KQJ", 2)]
        smallest_with_two_wilds = 6 if rules.wilds == "half" else 5
        melds = [meld for meld in melds if (smallest_with_two_wilds if "22" in meld else 3) <= len(meld) <= 7]
        team = Team(["AAA", *melds, *rng.sample(["9999999", "8888822"], rng.randint(0, 2))])
        phase, hand = rng.choice(["draw", "play"]), rng.choices("KKQQJJ2XRB", k=rng.randint(2, 6))
        sixes = [rank for rank, meld in team.melds.items() if meld.size == 6 and phase == "play"]
        view = View(
            rules=rules,
            hand=hand,
            teams=(team, Team()),
            phase=phase,
            pile=rng.choices("KQJ2R", k=rng.randint(1, 3)),
            has_back_hand=[False] * 4,
            refused=[rank for rank in sixes if rng.random() < 0.3],
        )
        follow(view, rng)
