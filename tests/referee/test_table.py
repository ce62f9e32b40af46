"""Clocks, increments and late answers, with scripted seats and a fake clock."""

import math
from dataclasses import replace

import pytest
import trio

from handfoot import DUEL, Forfeit, Reason, verify
from handfoot_harness.model.games import GameSpec
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.seat import Answer
from handfoot_harness.referee.table import Table
from tests.referee.scripted_seat import ScriptedSeat, first_legal

SHORT_DUEL = replace(DUEL, rounds=1)
ACK_SECONDS = 20


@pytest.fixture
async def seat(nursery):
    return lambda *delays, **script: ScriptedSeat(nursery, delays, **script)


async def play(seats, time, games=1):
    specs = [GameSpec.from_seed("table", SHORT_DUEL, number=deal + 1, deal=deal) for deal in range(games)]
    table = Table(specs, seats, time, ACK_SECONDS, lambda event: None)
    await table.play()
    await table.send_results()
    return table.games


async def test_each_answer_is_charged_to_its_own_seat(seat, autojump_clock):
    first, second = seat(1, 2), seat(4)
    [game] = await play([first, second], TimeControl(10, 0))
    assert game.clocks == [7, 6]
    assert [each.seconds for each in game.answers if each.seat == 0][:3] == [1, 2, 0]
    assert [question.clock for [question] in first.asked[:3]] == first.limits[:3] == [10, 9, 7]
    assert game.record().forfeit is None
    verify(game.record(), "table")


async def test_the_increment_can_be_spent_in_the_turn_that_earns_it(seat, autojump_clock):
    [game] = await play([seat(3), seat()], TimeControl(1, 2))
    record = game.record()
    turns = sum(action in ("draw", "take") for action in record.rounds[0].actions)
    assert record.forfeit is None
    assert sum(game.clocks) == 2 * 1 + 2 * turns - 3


@pytest.mark.parametrize("delay", [6.001, 7, math.inf])
async def test_a_late_answer_forfeits_at_the_deadline_and_is_never_played(seat, autojump_clock, delay):
    late, other = seat(4, delay), seat()
    [game] = await play([late, other], TimeControl(10, 0))
    assert trio.current_time() == pytest.approx(10, abs=0.02)
    await trio.sleep(60)
    assert game.record().forfeit == Forfeit(0, Reason.TIMEOUT, "its clock ran out")
    assert game.answers[-1] == (len(game.record().rounds[0].actions), 0, 6)
    assert game.clocks == [0, 10] and late.reply is None
    assert other.ends[0].result.winner == 1


async def test_the_move_time_limits_one_answer_however_much_is_in_the_bank(seat, autojump_clock):
    [game] = await play([seat(2, 2, 2), seat(2.5)], TimeControl(100, 0, move=2))
    assert game.record().forfeit == Forfeit(1, Reason.TIMEOUT, "an answer took more than 2 s")
    assert game.clocks[1] == 98


async def test_an_untimed_seat_may_take_as_long_as_it_likes(seat, autojump_clock):
    [game] = await play([seat(86_400, timed=False, start_delay=3600), seat()], TimeControl(1, 0, move=1))
    assert game.record().forfeit is None
    assert {each.seat for each in game.answers} == {1}


async def test_games_that_are_asked_together_share_the_limit_and_the_charge(seat, autojump_clock):
    first = seat(24)
    games = await play([first, seat()], TimeControl(10, 0), games=3)
    assert first.limits[0] == 30
    assert [(game.clocks, game.record().forfeit) for game in games] == [([2, 10], None)] * 3


async def test_a_late_batch_forfeits_every_game(seat, autojump_clock):
    games = await play([seat(31), seat()], TimeControl(10, 0), games=3)
    assert [game.record().forfeit for game in games] == [Forfeit(0, Reason.TIMEOUT, "its clock ran out")] * 3


async def test_the_start_is_off_the_clock_but_has_its_own_limit(seat, autojump_clock):
    [game] = await play([seat(start_delay=ACK_SECONDS), seat()], TimeControl(1, 0))
    assert (game.clocks, game.record().forfeit) == ([1, 1], None)
    [game] = await play([seat(), seat(start_delay=ACK_SECONDS + 1)], TimeControl(100, 0))
    detail = "it did not acknowledge the game's start within 20 s"
    assert game.record().forfeit == Forfeit(1, Reason.TIMEOUT, detail)


async def test_a_late_acknowledgement_of_the_end_changes_no_result(seat, autojump_clock):
    slow = seat(end_delay=math.inf)
    [game] = await play([slow, seat()], TimeControl())
    assert game.record().forfeit is None
    assert slow.fault.reason is Reason.TIMEOUT


async def test_a_seat_that_crashes_while_another_thinks_is_the_one_to_forfeit(seat, autojump_clock, nursery):
    async def crash():
        await trio.sleep(1)
        seats[1].fail(Reason.CRASH, "it exited")

    seats = [seat(math.inf), seat()]
    nursery.start_soon(crash)
    [game] = await play(seats, TimeControl(10, 0))
    assert game.record().forfeit == Forfeit(1, Reason.CRASH, "it exited")
    assert game.clocks == [10, 10] and trio.current_time() < 2


@pytest.mark.parametrize("chosen", [[0], [0, 0], [0, 1, 1]])
async def test_each_question_needs_exactly_one_answer(seat, autojump_clock, chosen):
    careless = seat(choose=lambda questions: first_legal(questions[index] for index in chosen))
    games = await play([careless, seat()], TimeControl(), games=2)
    assert [game.record().forfeit.reason for game in games] == [Reason.PROTOCOL] * 2


async def test_something_that_is_no_action_forfeits_only_its_own_game(seat, autojump_clock):
    def choose(questions):
        return [(game, good if game else Answer(not_an_action="no")) for game, good in first_legal(questions)]

    games = await play([seat(choose=choose), seat()], TimeControl(), games=2)
    assert [game.record().forfeit for game in games] == [Forfeit(0, Reason.ILLEGAL, "no"), None]
