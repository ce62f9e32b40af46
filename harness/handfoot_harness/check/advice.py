"""This module gives advice on a failed step, based on the cause, the kind of bot and the reader."""

import re
from typing import Final

from handfoot import Reason
from handfoot_harness.bots.processes.process import Process

# Python reports a failed import only in the traceback that the bot's process prints.
_MISSING_MODULE: Final = re.compile(r"^ModuleNotFoundError: No module named '([\w.]{1,100})'", re.MULTILINE)

_IN_PLAY: Final = {
    Reason.ILLEGAL: (
        "Choose from the question's legal list (view.legal in Python), which changes after every action."
    ),
    Reason.CRASH: "Fix the error that its output shows. To use a debugger: handfoot play attach greedy",
    Reason.TIMEOUT: (
        "Reply to `starts` and `ends` with `ack`, and watch the question's clock (self.time_left in Python)."
    ),
    Reason.PROTOCOL: (
        "Follow the comments in bot.proto. One action from the legal list is always a valid answer."
    ),
}


def for_play(reason: Reason, *, has_flags: bool) -> str:
    """Return the advice for a fault in a game.

    `has_flags` says whether the reader ran `handfoot check`, and so can change the limits.
    """
    if reason is not Reason.TIMEOUT:
        return _IN_PLAY[reason]
    if has_flags:
        return f"{_IN_PLAY[reason]} If it is meant to think longer, give a longer --time."
    return f"{_IN_PLAY[reason]} The organiser sets the clock, so the bot must think for less time."


def for_start(reason: Reason, process: Process, output: str, *, has_flags: bool) -> str:
    """Return the advice for a process that never connected. `has_flags` is as in `for_play`."""
    command = process.launch.command
    is_single_file = len(command) == 3 and command[1] == "-P"  # as in the bot.toml that is written for one
    if reason is not Reason.TIMEOUT and process.status and output.strip():
        if missing := _MISSING_MODULE.findall(output):
            return _for_missing_module(missing[-1], command[-1] if is_single_file else None)
        wrong_command = "" if is_single_file else " If the command is wrong, correct `run` in bot.toml."
        return f"Fix the error that its output shows.{wrong_command}"
    if is_single_file:
        advice = "The file must end with run(YourBot), where `run` is imported from handfoot_bot."
    else:
        advice = (
            "Check `run` in bot.toml. The program must connect without TLS and send a `hello` before it "
            "reads; in Python, run(YourBot) does that."
        )
    if reason is not Reason.TIMEOUT:
        return advice
    if has_flags:
        return f"{advice} If it needs longer to load, give a longer --start-time."
    return f"{advice} The organiser sets the time allowed for loading, so do slow work in the bot's build."


def _for_missing_module(module: str, single_file: str | None) -> str:
    first = f"Python cannot find the module {module!r}. Check its spelling."
    if single_file:
        return (
            f"{first} A single .py file runs without the files beside it, and no packages are installed for "
            f'it. Put it in a folder, with a bot.toml that says run = ["python", "{single_file}"]. '
            "Add your own modules to that folder, and list packages in a requirements.txt there."
        )
    return f"{first} Put your own modules in the bot's folder, and list packages in its requirements.txt."
