from handfoot_harness.ratings import Outcome, Tally, summarize
from handfoot_harness.ratings.ranks import ranks


def test_bots_with_the_same_results_share_a_rank_and_groups_can_be_ranked_apart():
    tally = Tally()
    for a, b in [("top", "ada"), ("top", "bo"), ("ada", "low"), ("bo", "low"), ("x", "y")]:
        for score in (1, 1, 0):
            tally.add(Outcome(a, b, score))
    results = summarize(tally)
    assert ranks(results) == {"top": 1, "ada": 2, "bo": 2, "low": 4, "x": 5, "y": 6}
    assert ranks(results, within_groups=True) == ranks(results) | {"x": 1, "y": 2}
