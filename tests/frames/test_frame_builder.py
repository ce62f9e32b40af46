from dataclasses import replace

import pytest

from handfoot import FAMILY, Forfeit, Game, Kind, Reason, RoundRecord, replay
from handfoot_harness.frames import ALL_HANDS, SPECTATOR, Viewpoint, build_frames
from handfoot_harness.frames.words import describe_count, plural
from handfoot_harness.model.games import AnswerTime, Note, PlayedGame
from handfoot_harness.model.time_control import TimeControl
from tests.frames.games import HOSTILE, eager_game, texts


def test_each_deal_and_action_is_a_step_that_shows_the_engines_table():
    record = eager_game()
    *frames, last = build_frames(record)
    for step, (frame, (state, _)) in enumerate(zip(frames, replay(record), strict=True)):
        assert (frame.step, frame.teams, frame.pile) == (step, state.teams, state.pile)
        assert [seat.hand for seat in frame.seats] == [state.hand(seat) for seat in range(4)]
    assert (last.result.totals, last.result.winner) == (record.totals, record.winner)
    assert {frame.action.kind for frame in frames if frame.action} == set(Kind)


def test_a_take_is_told_with_the_size_of_the_pile_and_the_pair():
    frames = list(build_frames(replace(eager_game(), seats=("ada",) * 4)))
    take = next(f for f in frames if f.action == "take" and len(frames[f.step - 1].pile) > 1)
    pile = frames[take.step - 1].pile
    told = f"ada (seat {take.actor}) takes the pile of {len(pile)} cards with two {plural(pile[-1])}"
    assert take.lines[0].text == told


@pytest.mark.parametrize("viewpoint", [SPECTATOR, Viewpoint.of(1)])
def test_a_viewer_sees_no_other_hand_draw_or_note(viewpoint):
    record = eager_game()
    actors = [frame.actor for frame in build_frames(record) if frame.action]
    played = PlayedGame(record, notes=tuple(Note(step, seat, "psst") for step, seat in enumerate(actors)))
    for frame in build_frames(played, viewpoint):
        assert {n for n, seat in enumerate(frame.seats) if seat.hand is not None} == viewpoint.seats
        assert all(seat.back_hand is None for seat in frame.seats)
        is_own = frame.actor in viewpoint.seats
        assert ("psst" in " ".join(texts([frame]))) == bool(frame.note) == is_own
        if frame.action == "draw" and not is_own:
            assert not frame.drawn
            assert frame.lines[0].text.endswith(("draws two cards", "draws the last card"))


@pytest.mark.parametrize(
    ("reason", "detail"),
    [
        (Reason.ILLEGAL, "there is no K in the hand"),
        (Reason.PROTOCOL, "its answer went on after 'discard X', where it had to stop"),
    ],
)
def test_a_fault_that_names_cards_is_hidden_from_other_seats(reason, detail):
    record = eager_game()
    forfeit = Forfeit(0, reason, detail)
    record = replace(record, rounds=(RoundRecord(record.rounds[0].deck, ()),), totals=(0, 0), forfeit=forfeit)
    assert texts(build_frames(record, Viewpoint.of(0)))[-2].endswith(f"forfeits ({reason}): {detail}")
    assert texts(build_frames(record, Viewpoint.of(2)))[-2].endswith(f"forfeits ({reason})")


def test_names_and_notes_stay_on_one_line_without_control_codes():
    played = PlayedGame(
        replace(eager_game(), seats=(HOSTILE, "", "x" * 5000, "b")), notes=(Note(0, 0, HOSTILE),)
    )
    lines = texts(build_frames(played))
    assert all(line.isprintable() and len(line) < 300 for line in lines)
    assert lines[2].endswith(r"notes: \x1b[2J[red]x[/red] :smile: Game over: me\u202e<script>")


def test_clocks_follow_from_the_stored_answer_times():
    played = PlayedGame(eager_game(), answers=(AnswerTime(1, 0, 3.0),))
    frames = list(build_frames(played, ALL_HANDS, TimeControl(10, 1)))
    assert [frame.seats[0].clock for frame in frames[:3]] == [10, 11, 8]
    assert frames[2].seats[1].clock is None


def test_house_rules_are_told_as_they_happened():
    record = eager_game(replace(FAMILY, take_cards=2))
    frames = list(build_frames(record))
    assert frames[0].lines[1].text == f"The pile starts with {describe_count(*frames[0].pile)}"
    take = next(frame for frame in frames if frame.action == "take" and frame.pile)
    assert f"takes the top 2 of the pile's {len(take.pile) + 2} cards" in take.lines[0].text
    red = next(frame for frame in frames if frame.action == "red")
    assert red.lines[0].text.endswith(f"lays a red three and draws {describe_count(*red.drawn)} in its place")
    ends = [frame.itemised_scores for frame in frames if frame.itemised_scores]
    assert [(first.total, second.total) for first, second in ends] == [each.scores for each in record.rounds]

    hidden = list(build_frames(record, SPECTATOR))[red.step]
    assert not hidden.drawn and hidden.lines[0].text.endswith("draws a card in its place")


def test_a_game_in_progress_ends_with_no_winner():
    game = Game.from_seed("story")
    while game.round.round == 0:
        game.apply(game.legal[0])
    *_, last = build_frames(game.record())
    assert (last.result.winner, texts([last])) == (
        None,
        ["The record stops here, before the end of the game"],
    )
