"""What the referee makes of a bot that misbehaves at the table. Seat 0 is asked first."""

import time
from dataclasses import replace

import psutil
import pytest
import trio

import handfoot
from handfoot import PARTNERS, Reason
from handfoot_harness.model.games import Moved
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import ArenaOptions, open_arena
from handfoot_harness.referee.seat import TimeLimit
from handfoot_harness.tournament import logs
from tests.faults.unruly import PATIENT, alive, copied, family, game_spec


@pytest.fixture
def play(tmp_path):
    async def play(habit, value="", *, time=PATIENT, games=1, options=None):
        """Against a fair bot in seat 1."""
        bots = [copied(tmp_path, habit, value), copied(tmp_path, "Fair")]
        async with open_arena(options) as arena:
            return [(await arena.play(bots, [game_spec(deal)], time))[0] for deal in range(games)]

    return play


def fault(played):
    forfeit = played.record.forfeit
    return forfeit and (forfeit.seat, forfeit.reason)


async def until(condition):
    with trio.fail_after(120):
        while not condition():
            await trio.sleep(0.01)


@pytest.mark.slow
async def test_a_slow_start_is_off_the_clock(play):
    [played] = await play("SlowStart", 2.5, time=TimeControl(0, 2, move=2))
    assert fault(played) is None


async def test_a_failed_restart_forfeits_that_game(tmp_path):
    bots = [copied(tmp_path, "StartsOnce", tmp_path / "started"), copied(tmp_path, "Fair")]
    async with open_arena() as arena:
        await arena.play(bots, [game_spec()], PATIENT)  # the deal's other game needs a new process
        [played] = await arena.play(bots[::-1], [replace(game_spec(), swapped=True)], PATIENT)
    assert fault(played) == (1, Reason.CRASH)
    assert "FileExistsError" in played.fault_output


async def test_dying_in_its_turn_is_a_crash_at_once_and_the_next_game_has_a_fresh_process(play):
    games = await play("Crashes", games=2)
    assert [fault(played) for played in games] == [(0, Reason.CRASH)] * 2
    assert games[0].record.forfeit.detail == "it exited with status 1"
    assert games[0].fault_output.endswith("RuntimeError: out of ideas")
    assert len({played.usage[0].output.splitlines()[0] for played in games}) == 2


async def test_dying_in_another_seats_turn_is_a_crash_at_once(tmp_path):
    async with open_arena() as arena:
        players = [await arena.start(copied(tmp_path, habit)) for habit in ("Hangs", "Fair")]

        def kill_seat_1(event):
            if isinstance(event, Moved):
                psutil.Process(players[1].process.pid).kill()

        [played] = await arena.play_seated(players, [game_spec()], PATIENT, kill_seat_1)
    assert fault(played) == (1, Reason.CRASH)
    assert "signal 9" in played.record.forfeit.detail


async def test_a_bot_that_a_shutdown_reaches_first_leaves_the_referee_a_second_to_hear_of_it(tmp_path):
    async with open_arena() as arena:
        players = [await arena.start(copied(tmp_path, "Fair")) for _ in range(2)]
        psutil.Process(players[0].process.pid).terminate()
        with trio.move_on_after(0.9) as shutdown:
            await arena.play_seated(players, [game_spec()], PATIENT)
    assert shutdown.cancelled_caught


async def test_a_fault_after_the_last_action_changes_no_result_but_is_mentioned_once(play, caplog):
    games = await play("CrashesAtTheEnd", games=2)
    assert [fault(played) for played in games] == [None, None]
    assert "cannot save" in games[0].usage[0].output
    [warning] = caplog.messages
    assert "CrashesAtTheEnd" in warning and "cannot save" in warning


@pytest.mark.parametrize("habit", ["Hangs", "Stops"])
async def test_a_bot_that_never_answers_loses_on_time_and_is_killed(tmp_path, habit):
    async with open_arena() as arena:
        players = [await arena.start(copied(tmp_path, each)) for each in (habit, "Fair")]
        [played] = await arena.play_seated(players, [game_spec()], TimeControl(0.3, 0))
        assert fault(played) == (0, Reason.TIMEOUT)
        assert played.fault_output == played.usage[0].output.strip()
        await players[0].process.ended.wait()
        assert players[0].process.status == -9


@pytest.mark.parametrize("time", [TimeControl(0.1, 0), TimeControl(600, 0, move=0.1)], ids=["bank", "move"])
async def test_a_late_illegal_answer_is_a_timeout_and_never_reaches_the_next_game(play, time):
    games = await play("IllegalAfter", 1.5, time=time, games=2)
    assert [fault(played) for played in games] == [(0, Reason.TIMEOUT)] * 2
    assert [played.record.rounds[0].actions for played in games] == [("draw",)] * 2


async def test_replies_that_the_protocol_forbids_are_protocol_faults(tmp_path):
    words = {
        ("AnswersTwice", ""): ("second reply", "replied twice"),
        ("OutOfTurn", ""): ("out of turn", "wrong request_id"),
        ("WrongRequest", ""): ("wrong request_id",),
        ("WrongGame", ""): ("with its game_id",),
        ("WrongKind", ""): ("`ack` where `answers` was due",),
        ("EmptyAnswer", ""): ("no action",),
        ("GoesOn", ""): ("went on after 'discard",),
        ("Garbage", ""): ("not a PlayRequest",),
        ("Huge", 2): ("more than 1 MiB",),
        ("Huge", 65): ("more than 1 MiB",),
        ("SendsUnasked", ""): ("unasked", "replied twice"),
    }
    fair = copied(tmp_path, "Fair")
    async with open_arena() as arena:
        for (habit, value), choices in words.items():
            [played] = await arena.play([copied(tmp_path, habit, value), fair], [game_spec()], PATIENT)
            assert fault(played) == (0, Reason.PROTOCOL), (habit, played.record.forfeit)
            assert any(choice in played.record.forfeit.detail for choice in choices), played.record.forfeit


async def test_an_illegal_action_is_named_with_the_rule_that_it_broke(play):
    [played] = await play("IllegalAfter")
    assert fault(played) == (0, Reason.ILLEGAL)
    assert "add K" in played.record.forfeit.detail
    assert "no open meld" in played.record.forfeit.detail


@pytest.mark.slow
async def test_a_bot_that_never_reads_does_not_hold_up_the_referee(tmp_path):
    async with open_arena(ArenaOptions()) as arena:
        players = [await arena.start(copied(tmp_path, habit, tmp_path)) for habit in ("NeverReads", "Fair")]
        arena.options = replace(arena.options, start_seconds=1)
        [played] = await arena.play_seated(players, [game_spec()], PATIENT)
    assert fault(played) == (0, Reason.TIMEOUT)


async def test_a_bot_that_replies_blindly_until_its_stream_is_full_still_runs_out_of_time(tmp_path):
    more_than_a_stream_holds = bytes(32 * 2**20)
    async with open_arena() as arena:
        connection = (await arena.start(copied(tmp_path, "NeverReads", tmp_path))).seat
        connection._send(more_than_a_stream_holds, "ack", TimeLimit(600, "late"))
        await until(lambda: connection._call.sent_at is not None)
        (tmp_path / "1").touch()
        await until(lambda: connection.reply)
        connection._send(b"", "ack", TimeLimit(0.1, "late"))
        await until(lambda: connection.check_time() and connection.fault)
    assert connection.fault.reason is Reason.TIMEOUT


async def test_time_spent_waiting_on_a_busy_referee_is_not_charged(tmp_path):
    async def hog():
        while not players[0].seat.is_due or players[0].seat._expected_kind != "answers":
            await trio.lowlevel.checkpoint()
        time.sleep(1.5)

    async with open_arena() as arena, trio.open_nursery() as nursery:
        players = [await arena.start(copied(tmp_path, "Fair")) for _ in range(2)]
        nursery.start_soon(hog)
        [played] = await arena.play_seated(players, [game_spec()], TimeControl(600, 0, move=1))
    assert fault(played) is None


async def test_a_flood_of_output_is_cut_in_the_middle_made_safe_and_capped_in_the_log(play, tmp_path):
    [played] = await play("Floods")
    output = played.usage[0].output
    assert fault(played) is None
    assert len(output) < 70_000
    assert output.startswith("first \ufffd\ufffd \\x1b[2J\\x1b]0;title\\x07 [red]x\n")
    assert "bytes left out" in output and output.endswith("last\n")

    for _ in range(200):
        logs.write_logs(tmp_path, played)
    log = logs.log_path(tmp_path, "Floods")
    assert logs.LOG_LIMIT < log.stat().st_size < logs.LOG_LIMIT + 70_000
    assert log.read_text().endswith("this log is full: only forfeits follow\n")
    forfeited = replace(played.record, forfeit=handfoot.Forfeit(0, Reason.CRASH, "it drowned"))
    logs.write_logs(tmp_path, replace(played, record=forfeited))
    assert log.read_text().endswith("--- forfeit (crash): it drowned\n")


async def test_output_in_a_batch_names_all_of_its_games(tmp_path):
    bot = copied(tmp_path, "SharesRandomState")
    async with open_arena() as arena:
        games = await arena.play([bot, bot], [game_spec(0), game_spec(4)], PATIENT)
    assert [played.usage[0].output for played in games] == ["--- played at once: games 1, 5\nseated\n", ""]


async def test_children_go_with_a_bot_that_forfeits(tmp_path):
    async with open_arena() as arena:
        bots = copied(tmp_path, "StartsChildren", "Hangs"), copied(tmp_path, "Fair")
        players = [await arena.start(bot) for bot in bots]
        children = family(players[0].process)
        assert len(children) == 2
        await arena.play_seated(players, [game_spec()], TimeControl(0.1, 0))
        await until(lambda: not alive(children))


async def test_cpu_and_memory_used_off_the_clock_and_in_children_are_counted(play):
    [played] = await play("UsesCpuInChild")
    burner, fair = played.usage
    assert burner.cpu_seconds > 1 and burner.cpu_seconds > fair.cpu_seconds
    assert burner.peak_memory > 100 * 2**20 > fair.peak_memory


async def test_a_token_that_was_used_by_itself_or_another_seat_is_refused(tmp_path):
    async with open_arena() as arena:
        fair = await arena.start(copied(tmp_path, "Fair"))
        for token in ("", fair.process.launch.environment["HANDFOOT_TOKEN"]):
            cheat = await arena.start(copied(tmp_path, "TriesToken", token))
            [played] = await arena.play_seated([cheat, fair], [game_spec()], PATIENT)
            assert played.usage[0].output == "UNAUTHENTICATED\n"
            assert fault(played) is None


async def test_partners_are_processes_of_their_own(tmp_path):
    bot = copied(tmp_path, "LogsMessages", tmp_path)
    async with open_arena() as arena:
        [played] = await arena.play([bot, bot], [game_spec(rules=replace(PARTNERS, rounds=1))], PATIENT)
    assert len({used.output.split()[1] for used in played.usage}) == 4


@pytest.mark.parametrize("games", [10, pytest.param(100, marks=pytest.mark.slow)])
async def test_damaged_replies_cost_only_their_sender_and_leave_valid_records(play, games):
    reasons = set()
    for played in await play("Mutates", games=games):
        handfoot.verify(handfoot.Record.from_json(played.record.to_json()), "faults")
        if forfeit := played.record.forfeit:
            assert forfeit.seat == 0
            assert len(forfeit.detail) < 400 and "\n" not in forfeit.detail
            reasons.add(forfeit.reason)
    assert reasons == {Reason.ILLEGAL, Reason.PROTOCOL}
