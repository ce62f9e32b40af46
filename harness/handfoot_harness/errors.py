"""These errors are for the user to fix. The command prints each as one message, without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

from handfoot_files import InputError


class HandfootError(Exception):
    """This is the base of the harness's errors. The message says what went wrong and how to fix it."""

    exit_code = 1


class UsageError(HandfootError):
    """This is raised for a wrong argument or a file that cannot be used."""

    exit_code = 2


class BrokenBotError(HandfootError):
    """This is raised for a bot that cannot be built or started."""


@contextmanager
def as_usage_error() -> Iterator[None]:
    """Turn an `InputError` from a reader of users' files into a `UsageError`."""
    try:
        yield
    except InputError as error:
        raise UsageError(str(error)) from None


class ShortcutError(HandfootError):
    """A block met a fault in process or in a batch. `ShortcutExecutor` then plays its unreported games."""

    def __init__(self, bot: str | None, detail: str) -> None:
        """`bot` names the bot that failed, if that is known."""
        super().__init__(bot, detail)
        self.bot, self.detail = bot, detail
