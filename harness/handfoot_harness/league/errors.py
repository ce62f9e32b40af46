"""Why the league says no to a member. The API and the pages each turn the cause into a status."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

from handfoot_harness.errors import HandfootError


class Cause(Enum):
    UNKNOWN_TOKEN = auto()
    NOT_YOURS = auto()
    NOT_FOUND = auto()
    UNUSABLE = auto()
    TOO_LARGE = auto()
    TOO_OFTEN = auto()
    NOT_NOW = auto()
    TROUBLE = auto()


class RefusedError(HandfootError):
    """The message is for the member, so it names no path of the league's machine."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


@contextmanager
def logged_as_trouble() -> Iterator[None]:
    """One request that fails must not stop the league, nor show its member the machine's paths."""
    try:
        yield
    except RefusedError:
        raise
    except Exception as error:
        is_plain = isinstance(error, HandfootError | OSError)
        logging.getLogger(__name__).warning("A request failed: %s", error, exc_info=not is_plain)
        raise RefusedError(
            Cause.TROUBLE,
            "The league could not answer. Try again, or tell the organiser: its log has the cause.",
        ) from None
