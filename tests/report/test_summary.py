import json

import pytest

from handfoot import Reason
from handfoot_harness.ratings import Sprt
from handfoot_harness.report import summary as summary_module
from handfoot_harness.report.summary import summarize_run
from handfoot_harness.store.games import GameStore
from tests.report.runs import stored_run


def test_the_sources_of_points_add_up_to_the_scores(tmp_path):
    summary = summarize_run(stored_run(tmp_path, ["ada", "bo"], deals=3))
    with GameStore.open(tmp_path) as store:
        scored = sum(row.a_points for row in store.rows())
    assert sum(summary.play["ada"].points_by_source(summary.settings.rules).values()) == scored
    assert list(summary.play) == [one.name for one in summary.results.standings]


def test_the_margins_shown_are_those_behind_the_mean(tmp_path):
    run = stored_run(tmp_path, ["ada", "bo"], deals=5, forfeits={3: (Reason.TIMEOUT, "")}, last_game=9)
    summary = summarize_run(run)
    [pairing], games = summary.results.pairings, summary.margins["ada", "bo"]
    assert (games.total(), pairing.margin.deals, pairing.forfeited_deals) == (8, 4, 1)
    assert sum(games.elements()) / 8 == pytest.approx(pairing.margin.mean)
    assert not summary.finished


def test_a_long_runs_play_is_counted_in_whole_deals(tmp_path, monkeypatch):
    monkeypatch.setattr(summary_module, "GAMES_FOR_PLAY", 8)
    summary = summarize_run(stored_run(tmp_path, ["ada", "bo", "cy"], deals=3))
    assert (summary.results.games, summary.play_games) == (18, 12)
    assert [play.rounds for play in summary.play.values()] == [8 * summary.settings.rules.rounds] * 3


def test_games_after_the_deciding_deal_are_in_no_figure(tmp_path):
    forfeits = dict.fromkeys(range(2, 81, 2), (Reason.CRASH, ""))
    summary = summarize_run(stored_run(tmp_path, ["ada", "bo"], 40, forfeits, stopping=Sprt(-300, -100)))
    games = summary.results.games
    assert summary.finished and games < 80
    assert (summary.faults[0].count, summary.play_games) == (games // 2, games)
    assert summary.clocks["ada"].answers.total() == 2 * games


def test_answer_times_and_usage_go_to_the_bot_in_the_seat(tmp_path):
    clocks = summarize_run(stored_run(tmp_path, ["ada", "bo"], deals=1, last_game=1)).clocks
    assert (sorted(clocks["ada"].answers), sorted(clocks["bo"].answers)) == ([0.25, 0.75], [0.5, 1])
    assert (clocks["bo"].quantile(0.5), clocks["bo"].cpu_seconds, clocks["bo"].peak_memory) == (0.5, 1, 2**25)


@pytest.mark.parametrize("last_game", [0, 1, 2])
def test_a_run_that_has_barely_begun_gives_strict_json(tmp_path, last_game):
    summary = summarize_run(stored_run(tmp_path, ["ada", "bo", "cy"], deals=2, last_game=last_game))
    found = json.loads(json.dumps(summary.to_json(), allow_nan=False))
    assert (found["games"], found["standings"][2]["elo"]) == (last_game, None)
