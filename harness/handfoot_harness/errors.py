"""Failures that are the user's to mend. The command prints them as one message, without a traceback."""


class HandfootError(Exception):
    """The message gives the cause and the cure."""

    exit_code = 1


class UsageError(HandfootError):
    """A wrong call or an unusable file."""

    exit_code = 2


class BrokenBotError(HandfootError):
    """A bot that cannot be built or started."""
