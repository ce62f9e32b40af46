"""Parse, describe and enforce the deadline for submissions."""

import time
from datetime import datetime

from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.league import read_deadline
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.store.database import Database


def refuse_after_deadline(database: Database, moment: float) -> None:
    deadline = read_deadline(database)
    if deadline is not None and moment >= deadline:
        raise RefusedError(ErrorCode.FAILED_PRECONDITION, describe_deadline(deadline))


def parse_time(written: str, flag: str) -> float:
    """Parse a time in ISO 8601. Without an offset, it is in this machine's time zone."""
    example = f"{datetime.now().year + 1}-03-01 18:00"
    try:
        moment = datetime.fromisoformat(written.strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        moment = None
    # A date alone could mean the start of that day or its end.
    if moment is None or ":" not in written:
        raise UsageError(
            f"{flag} needs a date and a time, as in '{example}' or '{example}+01:00'; got {written[:60]!r}."
        )
    return moment


def parse_deadline(written: str) -> float:
    """Parse the value of --at, which must be in the future."""
    if (moment := parse_time(written, "--at")) <= time.time():
        raise UsageError(f"{show_time(moment)} has passed. To freeze now, leave out --at.")
    return moment


def describe_deadline(deadline: float | None) -> str:
    if deadline is None:
        return "Submissions are open."
    state = "are open until" if deadline > time.time() else "were frozen at"
    return f"Submissions {state} {show_time(deadline)}."


def show_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(moment))
