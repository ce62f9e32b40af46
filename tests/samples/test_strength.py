import pytest

from benchmarks.sample_bots import Greedy, Habits, Random, Steady, margins
from handfoot import FAMILY, PARTNERS


def share_won(a, b, games, rules=PARTNERS):
    return sum(margin > 0 for deal in margins(a, b, games, "test", rules) for margin in deal) / games


@pytest.mark.parametrize(("a", "b"), [(Greedy, Random), (Steady, Greedy), (Habits, Greedy)])
def test_the_better_bot_wins_most_of_a_few_games(a, b):
    assert share_won(a, b, 12) >= 0.7


@pytest.mark.slow
@pytest.mark.parametrize(
    ("a", "b", "least"), [(Greedy, Random, 0.9), (Steady, Greedy, 0.8), (Habits, Steady, 0.52)]
)
def test_each_rung_of_the_ladder_holds(a, b, least):
    assert share_won(a, b, 200) >= least


@pytest.mark.slow
def test_steady_beats_greedy_under_house_rules():
    assert share_won(Steady, Greedy, 100, FAMILY) >= 0.75
