"""These errors are for the user to fix. The command prints each as one message, without a traceback."""


class HandfootError(Exception):
    """This is the base of the harness's errors. The message says what went wrong and how to fix it."""

    exit_code = 1


class UsageError(HandfootError):
    """This is raised for a wrong argument or a file that cannot be used."""

    exit_code = 2


class BrokenBotError(HandfootError):
    """This is raised for a bot that cannot be built or started."""
