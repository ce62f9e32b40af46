"""Parse, describe and enforce the deadline for submissions."""

import time

from handfoot_files.times import parse_time, show_time
from handfoot_harness.errors import UsageError, as_usage_error
from handfoot_harness.league.db.league import read_deadline
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.store.database import Database


def refuse_after_deadline(database: Database, moment: float) -> None:
    deadline = read_deadline(database)
    if deadline is not None and moment >= deadline:
        raise RefusedError(ErrorCode.FAILED_PRECONDITION, describe_deadline(deadline))


def parse_deadline(written: str) -> float:
    """Parse the value of --at, which must be in the future."""
    with as_usage_error():
        moment = parse_time(written, "--at")
    if moment <= time.time():
        raise UsageError(f"{show_time(moment)} has passed. To freeze now, leave out --at.")
    return moment


def describe_deadline(deadline: float | None) -> str:
    if deadline is None:
        return "Submissions are open."
    state = "are open until" if deadline > time.time() else "were frozen at"
    return f"Submissions {state} {show_time(deadline)}."
