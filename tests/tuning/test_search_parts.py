import random

import pytest

from handfoot import PARTNERS
from handfoot_bot.internal import Param
from handfoot_harness.store.games import GameRow
from handfoot_harness.tuning.budget import MAX_FINALISTS, Budget
from handfoot_harness.tuning.scoring import deal_margins, measure_gain, scores
from handfoot_harness.tuning.space import SearchSpace

PARAMS = [
    Param("count", 4, 0, 12),
    Param("risk", 0.25, -1, 1),
    Param("tiny", 0.0005, 0, 0.001),
    Param("rate", 0.0003, 0.00001, 1),
    Param("exact", 0.12345, 0, 1),
    Param("bold", True),
    Param("style", "b", choices=("a", "b", "c")),
]


def game(deal, margin=0, *, forfeit_by=None):
    score = {None: float(margin > 0), "a": 0.0, "b": 1.0}[forfeit_by]
    return GameRow(0, 0, "", deal, False, "a", "b", margin, 0, score, forfeit_by and "crash", 0.0)


def test_the_search_starts_at_the_defaults_and_reaches_every_allowed_value_and_no_other():
    space, rng = SearchSpace(PARAMS), random.Random(1)
    defaults = {param.name: param.default for param in PARAMS}
    start = space.encode(defaults)
    assert space.decode(start) == defaults
    tried = [space.decode([rng.uniform(-0.2, 1.2) for _ in start]) for _ in range(300)]
    assert {values["count"] for values in tried} == set(range(13))
    assert {values["style"] for values in tried} == {"a", "b", "c"}
    assert {values["bold"] for values in tried} == {False, True}
    risks = [values["risk"] for values in tried]
    assert (min(risks), max(risks)) == (-1, 1)


@pytest.mark.parametrize("opponents", [1, 2, 7])
def test_every_budget_leaves_at_least_a_fifth_for_the_test(opponents):
    for games in [*range(24 * opponents, 2000), 6000, 10**6]:
        budget = Budget.divide(games, opponents)
        searched = 2 * opponents * budget.deals * (budget.generations * budget.population + MAX_FINALISTS)
        assert budget.generations >= 1
        assert games / 3 <= searched <= 0.8 * games


def test_a_forfeit_is_scored_as_in_a_match():
    games = [
        (game(0, 300), 100),
        (game(0, -100), -50),
        (game(1, 500), 0),
        (game(1, forfeit_by="a"), 0),
        (game(2, 900), 0),
        (game(2, forfeit_by="b"), 0),
    ]
    assert deal_margins(games, PARTNERS) == {
        ("b", 0): (200, 50),
        ("b", 1): (-23_800, 0),
        ("b", 2): (25_200, 0),
    }


def test_luck_is_taken_out_of_the_scores_only_as_far_as_it_explains_the_margins():
    def candidates(share):
        lucks = [[(7 * deal + 3 * index) % 11 * 100 for deal in range(8)] for index in range(3)]
        return [{("x", deal): (share * luck, luck) for deal, luck in enumerate(own)} for own in lucks]

    assert scores([*candidates(1), {}]) == [0, 0, 0, None]
    assert scores(candidates(-1)) == [sum(one for one, _ in own.values()) / 16 for own in candidates(-1)]


def test_the_gain_over_the_defaults_is_measured_deal_by_deal():
    best = {("x", 0): (2200, 0), ("x", 1): (-1400, 0), ("x", 2): (10_000, 0)}
    defaults = {("x", 0): (2000, 0), ("x", 1): (-2000, 0)}
    assert measure_gain(best, defaults) == pytest.approx((200, 1270.6), abs=0.1)
    assert measure_gain(defaults, defaults) == (0, None)
