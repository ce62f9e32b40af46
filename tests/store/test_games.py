from dataclasses import replace

import pytest

from handfoot import Bot, Forfeit, Reason, play_game
from handfoot_harness.model.games import AnswerTime, Note, PlayedGame, SeatUsage
from handfoot_harness.store.games import GameStore


class Aimless(Bot):
    def act(self, view):
        return self.rng.choice(view.legal)


@pytest.fixture
def store(tmp_path):
    GameStore.create(tmp_path, {"run": {}})
    with GameStore.open(tmp_path, write=True) as opened:
        yield opened


def record(number, **changes):
    return replace(
        play_game([Aimless] * 2, deal=number),
        game=number,
        seats=("x", "y") * 2,
        **{"swapped": False} | changes,
    )


def test_a_game_comes_back_whole_and_a_reader_sees_it_at_once(store, tmp_path):
    played = PlayedGame(
        record(1),
        answers=(AnswerTime(1, 0, 0.5), AnswerTime(3, 1, 0.0), AnswerTime(70000, 0, 20.0)),
        notes=(Note(1, 0, "é\0\n'; --"),),
        usage=tuple(SeatUsage(0.25 * seat, 2**33 + seat) for seat in range(4)),
        fault_output="last words",
    )
    with GameStore.open(tmp_path) as reader:
        store.add(played)
        assert reader.game(1) == played
        assert reader.game(2) is reader.game(2**70) is None


def test_rows_are_from_the_side_of_the_pairings_first_bot(store):
    whole = record(2, swapped=True)
    row = store.add(PlayedGame(whole))
    assert (row.a, row.b, row.a_points, row.b_points) == ("y", "x", *whole.totals[::-1])
    assert row.score == whole.winner

    row = store.add(PlayedGame(record(1, forfeit=Forfeit(2, Reason.CRASH, "it exited"))))
    assert (row.a, row.score, row.fault, row.outcome.margin) == ("x", 0, "crash", None)
    assert [row.number for row in store.rows()] == [2, 1]
    assert [each.game for each in store.records()] == [1, 2]


def test_a_paused_export_holds_no_snapshot_and_ends_with_the_games_that_it_found(store, tmp_path):
    whole = record(1)
    for number in range(150, 0, -1):
        store.add(PlayedGame(replace(whole, game=number)))
    with GameStore.open(tmp_path) as reader:
        records = reader.records()
        assert next(records).game == 1
        store.add(PlayedGame(replace(whole, game=151)))
        store.database.set_busy_timeout(0)
        assert store.database.row("PRAGMA wal_checkpoint(TRUNCATE)") == (0, 0, 0)
        assert [each.game for each in records] == list(range(2, 151))
