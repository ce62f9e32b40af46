from dataclasses import replace

import pytest

from handfoot import DUEL
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.check import Verdict, check_bot
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import ArenaOptions, open_arena
from tests.faults.unruly import PATIENT, copied, unruly

STEPS = [
    *("build", "start-up", "greeting", "duel", "partners", "answering a partner", "taking a pile"),
    *("the back hand", "batches", "several games", "clean exit"),
]


async def checked(bot, options=None, time=PATIENT, **more):
    async with open_arena(options) as arena:
        return await check_bot(arena, bot, time=time, **more)


def named(result, verdict):
    return {step.name: step for step in result.steps if step.verdict is verdict}


def test_the_random_sample_meets_every_situation_and_passes(handfoot):
    *steps, _, conclusion = handfoot("check", "random", "--time", "600", "--batch", 5).stdout.splitlines()
    assert [line.partition(":")[0] for line in steps] == [f"pass    {name}" for name in STEPS]
    assert "pass    batches: played 5 games at once, and one of them alike on its own" in steps
    assert conclusion == "random passes the check."


def test_a_failure_says_what_was_expected_what_came_and_how_to_mend_it(handfoot):
    shown = handfoot("check", unruly(handfoot.folder, "IllegalAfter"), "--time", "600", status=1).stdout
    for words in ("fail    duel", "expected: one of the legal", "got:      illegal: ", "add K", "to fix: "):
        assert words in shown
    assert "legal:    " in shown and "skip    the back hand" in shown


@pytest.mark.slow
async def test_a_situation_that_the_bot_avoids_is_called_unseen_not_passed(tmp_path):
    result = await checked(copied(tmp_path, "Passive"), rules=replace(DUEL, rounds=1))
    assert result.passed
    assert list(named(result, Verdict.UNSEEN)) == ["taking a pile", "the back hand"]
    assert {"answering a partner", "your rules"} <= named(result, Verdict.PASS).keys()
    assert "batches" not in [step.name for step in result.steps]


@pytest.mark.slow
async def test_asking_for_batches_fails_a_bot_that_declares_none(tmp_path):
    result = await checked(copied(tmp_path, "Fair"), batch=8)
    assert list(named(result, Verdict.FAIL)) == ["batches"]
    assert "max_games" in str(result)


@pytest.mark.slow
async def test_games_that_share_state_in_a_batch_are_pointed_out(tmp_path):
    result = await checked(copied(tmp_path, "SharesRandomState"))
    assert "its games share state" in named(result, Verdict.PASS)["batches"].text


async def test_a_failed_build_shows_its_command_and_log(tmp_path):
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot/bot.toml").write_text("run = './a'\nbuild = ['sh', '-c', 'echo no main; exit 4']")
    result = await checked(copy_bot(str(tmp_path / "bot"), tmp_path / "copies"))
    assert list(named(result, Verdict.FAIL)) == ["build"]
    assert not named(result, Verdict.PASS)
    assert all(words in str(result) for words in ("status 4", "sh -c", "| no main"))


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("habit", "value", "step", "words"),
    [
        ("ExitsAtOnce", "", "start-up", "no model file here"),
        ("WrongToken", "", "greeting", "token is unknown"),
        ("NoHello", "", "greeting", "must be a hello"),
        ("TooOld", "", "greeting", "protocol_revision 0"),
        slow("CrashesWhen", "asked", "answering a partner", "never thought of being asked"),
        slow("OneGameOnly", "", "several games", "after an earlier game"),
        slow("CrashesWhen", "due", "taking a pile", "never thought of being due"),
        slow("CrashesWhen", "batched", "batches", "never thought of being batched"),
        slow("ExitsBadly", "", "clean exit", "exited with status 3"),
        slow("StartsChildren", "Fair", "clean exit", "still running"),
    ],
)
async def test_a_flaw_fails_its_own_step_and_no_other(tmp_path, habit, value, step, words):
    result = await checked(copied(tmp_path, habit, value))
    assert list(named(result, Verdict.FAIL)) == [step]
    assert words in str(result)
    assert not result.passed


@pytest.mark.slow
async def test_a_crash_at_a_games_end_fails_although_it_costs_no_game(tmp_path):
    result = await checked(copied(tmp_path, "CrashesAtTheEnd"))
    assert "when:     as it was told of the game's end" in named(result, Verdict.FAIL)["duel"].evidence


async def test_a_bot_that_hangs_uses_up_only_one_clock(tmp_path):
    result = await checked(copied(tmp_path, "Hangs"), time=TimeControl(0.2, 0))
    assert list(named(result, Verdict.FAIL)) == ["duel"]
    assert "0.2+0 s" in named(result, Verdict.FAIL)["duel"].expected


async def test_a_bot_that_never_connects_is_given_up_on(tmp_path):
    result = await checked(copied(tmp_path, "NeverConnects"), ArenaOptions(start_seconds=0.5))
    assert "within 0.5 s" in named(result, Verdict.FAIL)["start-up"].text
