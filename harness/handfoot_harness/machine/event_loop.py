"""Run trio, and turn its exception groups into single exceptions."""

from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar, TypeVarTuple

import trio

from handfoot_harness.errors import HandfootError
from handfoot_harness.machine import system
from handfoot_harness.machine.resources import allow_many_files

_T = TypeVar("_T")
_Arguments = TypeVarTuple("_Arguments")


def run_trio(function: Callable[[*_Arguments], Awaitable[_T]], *arguments: *_Arguments) -> _T:
    """Run an async function and return its result. Ctrl-C cancels it and raises `KeyboardInterrupt`."""
    allow_many_files()
    system.use_precise_timers()
    try:
        return trio.run(function, *arguments, restrict_keyboard_interrupt_to_checkpoints=True)
    except BaseExceptionGroup as group:
        causes = list(leaves(group))
        if len(causes) > 1 and not all(
            isinstance(c, HandfootError | KeyboardInterrupt | OSError) for c in causes
        ):
            raise
        cause = next((c for c in causes if isinstance(c, KeyboardInterrupt)), causes[0])
    raise cause


def leaves(error: BaseException) -> Iterator[BaseException]:
    """Yield the single exceptions inside nested exception groups."""
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from leaves(inner)
    else:
        yield error
