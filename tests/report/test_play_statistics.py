from dataclasses import replace

import pytest

from handfoot import Forfeit, Phase, Reason, RoundRecord, replay
from handfoot_harness.report.play_statistics import PlayStatistics, play_statistics
from tests.report.runs import reference_records


@pytest.fixture(scope="module")
def records():
    return [
        replace(one, seats=("ada", "bo", "ada", "bo")[: one.rules.players]) for one in reference_records()
    ]


def read_off_the_engine(record):
    """The same figures from the positions of a full replay."""
    teams = [PlayStatistics(), PlayStatistics()]
    turns, opened_in, taken = [0, 0], [0, 0], [0, 0]
    for state, action in replay(record):
        for side in (0, 1):
            if state.teams[side].opened and not opened_in[side]:
                opened_in[side] = turns[side]
        if action and state.phase is Phase.DRAW:
            turns[state.turn % 2] += 1
            taken[state.turn % 2] += action == "take"
        if action is None and state.is_over:
            for side, team in enumerate(teams):
                seats = range(side, record.rules.players, 2)
                team.rounds += 1
                team.clean_canastas += state.teams[side].clean
                team.dirty_canastas += state.teams[side].dirty
                team.piles_taken += taken[side]
                team.piles_given += taken[1 - side]
                team.opened += state.teams[side].opened
                team.turns_to_open += opened_in[side]
                team.red_threes += state.teams[side].red_threes
                team.points_melded += state.teams[side].points
                team.went_out += state.went_out in seats
                team.points_left += sum(state.hand(s).points + state.back_hand(s).points for s in seats)
            turns, opened_in, taken = [0, 0], [0, 0], [0, 0]
    return {name: team for name, team in zip(("ada", "bo"), teams, strict=True) if team.rounds}


def test_every_figure_agrees_with_a_replay_of_the_reference_games(records):
    for record in records:
        assert play_statistics([record]) == read_off_the_engine(record)
    total = play_statistics(records)["ada"]
    assert all(total.to_json().values())
    assert total.went_out < total.opened <= total.rounds


def test_a_bot_keeps_its_figures_when_sides_are_swapped(records):
    record = records[0]
    swapped = replace(record, seats=record.seats[::-1])
    both = play_statistics([record, swapped])
    assert both["ada"] == both["bo"]
    assert both["ada"].rounds == 2 * len(record.rounds)


def test_a_bot_that_quits_any_round_improves_none_of_its_figures(records):
    games = [one for one in records if len(one.rounds) > 1][:6]
    honest = play_statistics(games)["ada"].means()
    for index, record in enumerate(games):
        first, second = record.rounds[:2]
        rounds = (first, RoundRecord(second.deck, second.actions[:40]))
        forfeited = replace(record, rounds=rounds, forfeit=Forfeit(0, Reason.CRASH))
        quitting = play_statistics([*games[:index], forfeited, *games[index + 1 :]])["ada"].means()
        for figure, mean in honest.items():
            sign = -1 if figure in ("piles_given", "turns_to_open", "points_left") else 1
            assert sign * quitting[figure] <= sign * mean, figure


def test_means_are_unknown_without_rounds():
    assert PlayStatistics().means()["went_out"] is None
    assert PlayStatistics(rounds=3).means()["turns_to_open"] is None
    assert PlayStatistics(rounds=3, opened=2, turns_to_open=5).means()["turns_to_open"] == 2.5
