"""This module describes a failed step: what was expected, what happened, and how to fix it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

from handfoot import Reason, Record, replay
from handfoot_harness.bots.processes.output import last_lines
from handfoot_harness.bots.processes.process import Process
from handfoot_harness.check import advice
from handfoot_harness.check.steps import Step, Verdict
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.printing import printable
from handfoot_harness.referee.seat import Fault

_EXPECTED_IN_PLAY: Final = {
    Reason.ILLEGAL: "one of the legal actions",
    Reason.CRASH: "a reply to every message, until the referee ends the stream",
    Reason.TIMEOUT: "a reply to every message in time, on a clock of {time} s",
    Reason.PROTOCOL: (
        "one reply to each message, with its request_id: `answers` to `questions`, `ack` to the rest"
    ),
}
_NO_EVALUATOR: Final = (
    "a bot that does not use handfoot's evaluator, which this league keeps from its members"
)


def evaluator_failure(step: Step) -> Step | None:
    """Return a plainer failure in place of a step that failed because the bot called the evaluator."""
    # The bot's process reports this only in its traceback.
    if not any("EvaluatorOffError" in line for line in (step.text, *step.evidence)):
        return None
    fix = "Choose moves without `evaluate` and `expert`. Rollouts with the other policies are allowed."
    return _failure("evaluator", _NO_EVALUATOR, "it called the evaluator", fix, step.evidence)


def weights_failure(file: Path) -> Step:
    fix = "Remove the file. The league provides the handfoot package, so a bot needs no copy of that."
    return _failure("evaluator", _NO_EVALUATOR, f"{file} is a copy of the evaluator's weights", fix, [])


def build_failure(message: str) -> Step:
    return _failure_from_error(
        "build",
        "a build that exits with status 0, and a program for `run` to start",
        message,
        "Run the commands of bot.toml by hand in a fresh copy of its folder, and fix what they report.",
    )


def params_failure(message: str) -> Step:
    return _failure_from_error(
        "parameters",
        "values that fit the parameters which the bot declares",
        message,
        "Correct the values after the colon in BOT:name=value, or the bot's declarations.",
    )


def start_failure(fault: Fault, process: Process, output: str, *, has_flags: bool) -> Step:
    return _failure(
        "start-up",
        "a process that connects to HANDFOOT_ADDRESS and calls RefereeService.Play",
        fault.detail,
        advice.for_start(fault.reason, process, output, has_flags=has_flags),
        [f"command:  {process.launch}", *_output(output)],
    )


def greeting_failure(actual: str, output: str) -> Step:
    return _failure(
        "greeting",
        "a first message with a `hello`: the token from HANDFOOT_TOKEN, protocol_revision and rules_revision",
        actual,
        "Send all three fields, with the revisions that bot.proto gives.",
        _output(output),
    )


def play_failure(
    name: str, fault: Fault, record: Record, seat: int, output: str, time: TimeControl, *, has_flags: bool
) -> Step:
    expected, fix = _EXPECTED_IN_PLAY[fault.reason], advice.for_play(fault.reason, has_flags=has_flags)
    evidence = [*_position(record, seat), *_output(output)]
    return _failure(name, expected.format(time=time), f"{fault.reason}: {fault.detail}", fix, evidence)


def reuse_failure(name: str, fault: Fault, output: str) -> Step:
    return _failure(
        name,
        "one process that plays game after game",
        f"{fault.reason} after an earlier game: {fault.detail}",
        "Keep reading the stream after `ends`, and keep each game's state apart, by its game_id. "
        "A fresh process did not fail here.",
        _output(output),
    )


def no_batches_failure(name: str) -> Step:
    return _failure(
        name,
        "a `hello` whose max_games is above 1",
        "it declares one game at a time",
        "Set max_games, keep each game's state by its game_id, and answer every question of a message. "
        "Or leave out --batch: a bot does not need it.",
        [],
    )


def exit_failure(name: str, actual: str, output: str) -> Step:
    return _failure(
        name,
        "an exit with status 0 when the referee ends the stream",
        actual,
        "Treat the end of the stream as normal: stop any threads, close the channel, and return.",
        _output(output),
    )


def _failure(name: str, expected: str, actual: str, fix: str, evidence: Sequence[str]) -> Step:
    return Step(name, Verdict.FAIL, " ".join(printable(actual).splitlines()), expected, fix, tuple(evidence))


def _failure_from_error(name: str, expected: str, message: str, fix: str) -> Step:
    """Return a failure from an error's message, whose first line says what happened."""
    first, *evidence = printable(message).splitlines()
    return _failure(name, expected, first, fix, [line.removeprefix("  ") for line in evidence])


def _position(record: Record, seat: int) -> list[str]:
    """Return lines that say at which point of the game the fault happened."""
    if not record.forfeit:
        return ["when:     as it was told of the game's end"]
    if not record.rounds[0].actions:
        return ["when:     at the game's start"]
    *_, (state, _) = replay(record)
    if state.to_act != seat:
        return ["when:     in another seat's turn"]
    view = state.view()
    return [
        f"when:     round {view.round + 1}, in seat {seat} of {record.rules.players}, holding {view.hand}",
        f"legal:    {', '.join(view.legal)}",
    ]


def _output(output: str) -> list[str]:
    lines = last_lines(output).splitlines()
    return ["its output ends:", *(f"| {line}" for line in lines)] if lines else []
