import json
from dataclasses import replace

import pytest

from handfoot import Bot, Forfeit, Played, Reason, RoundRecord, RoundStarted
from handfoot_harness.errors import HandfootError, UsageError
from handfoot_harness.frames import build_frames
from handfoot_harness.frames.stored_games import position, read_game
from handfoot_harness.model.games import Note, PlayedGame, SeatUsage
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.settings import RunSettings
from tests.frames.games import eager_game


def save(folder, *records, encoding="utf-8"):
    path = folder / "games.jsonl"
    path.write_text("".join(json.dumps(record.to_json()) + "\r\n" for record in records), encoding)
    return path


def test_a_position_is_the_table_that_the_replay_shows_at_that_step(tmp_path):
    path, frames = save(tmp_path, eager_game()), list(build_frames(eager_game()))
    edges = [frame for frame in frames if frame.to_act is None or frame.action is None]
    for frame in [*edges, *frames[::97]]:
        here = position(path, step=frame.step)
        assert (here.round.round, here.round.teams, here.view.pile) == (frame.round, frame.teams, frame.pile)
        assert here.view.hand == frame.seats[here.view.seat].hand
        assert here.played == (None if frame.to_act is None else frames[frame.step + 1].action)
        assert frame.to_act in (None, here.view.seat)
        assert sum(isinstance(event, RoundStarted) for event in here.events) == frame.round + 1


def test_a_bot_that_is_asked_has_heard_the_game_so_far(tmp_path):
    heard = []

    class Listening(Bot):
        def on_event(self, event):
            heard.append(event)

        def act(self, view):
            return str(view.legal[-1])

    step = next(
        frame.step for frame in build_frames(eager_game()) if frame.action == "draw" and frame.step > 20
    )
    here = position(save(tmp_path, eager_game()), step=step)
    assert here.ask(Listening) == here.view.legal[-1]
    plays = [event for event in heard if isinstance(event, Played)]
    assert [event.action for event in plays] == list(eager_game().rounds[0].actions[:step])
    assert {event.seat for event in plays if event.action == "draw" and event.cards} == {here.view.seat}


def test_a_seat_that_is_not_to_act_cannot_be_asked(tmp_path):
    with pytest.raises(UsageError, match="it is for seat 0 to act"):
        position(save(tmp_path, eager_game()), step=1, seat=1).ask(Bot)


def test_the_last_step_of_a_forfeited_game_is_where_the_bot_failed(tmp_path):
    first = eager_game().rounds[0]
    cut = (RoundRecord(first.deck, first.actions[:1]),)
    record = replace(eager_game(), rounds=cut, totals=(0, 0), forfeit=Forfeit(0, Reason.CRASH))
    here = position(save(tmp_path, record), step=2)
    assert (here.view.seat, len(here.view.hand), here.played) == (0, 15, None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_game_in_a_file_goes_by_its_number_or_else_its_place(tmp_path, encoding):
    one, two = eager_game(), replace(eager_game(), seats=tuple("abab"))
    assert read_game(save(tmp_path, one, two, encoding=encoding), 2).played.record == two
    path = save(tmp_path, replace(one, game=7), replace(two, game=9), encoding=encoding)
    assert (read_game(path).number, read_game(path, 9).played.record.seats) == (7, two.seats)
    with pytest.raises(UsageError, match=r"no game 2\. Its first is 7, and its last 9"):
        read_game(path, 2)


@pytest.mark.parametrize("wrong", [{"step": -1}, {"step": 10**6}, {"seat": 4}, {"seat": -1}])
def test_a_step_or_seat_out_of_range_is_refused_with_the_range(tmp_path, wrong):
    with pytest.raises(UsageError, match=r"Game 1 has (steps|seats) 0 to"):
        position(save(tmp_path, eager_game()), **wrong)


def test_a_record_that_breaks_the_rules_is_refused_with_its_fault(tmp_path):
    with pytest.raises(HandfootError, match="cannot be replayed: totals are"):
        read_game(save(tmp_path, replace(eager_game(), totals=(1, 2))))


@pytest.mark.parametrize(("settings", "notes"), [({"run": RunSettings().to_json()}, 1), ({}, 0)])
def test_a_runs_notes_are_shown_but_not_a_leagues(tmp_path, settings, notes):
    GameStore.create(tmp_path, settings)
    with pytest.raises(UsageError, match="no finished game yet"):
        read_game(tmp_path)
    with GameStore.open(tmp_path, write=True) as store:
        record = replace(eager_game(), game=3, swapped=False)
        store.add(PlayedGame(record, notes=(Note(0, 0, "psst"),), usage=(SeatUsage(),) * 4))
    assert len(read_game(tmp_path).played.notes) == notes
