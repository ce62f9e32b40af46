"""Define the errors with which the league refuses a request. The API and the pages map them to statuses."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

from handfoot_harness.errors import HandfootError
from handfoot_harness.messages import log


class ErrorCode(Enum):
    """An error code says why the league refused a request."""

    UNKNOWN_TOKEN = auto()
    PERMISSION_DENIED = auto()
    NOT_FOUND = auto()
    INVALID_ARGUMENT = auto()
    TOO_LARGE = auto()
    RATE_LIMITED = auto()
    FAILED_PRECONDITION = auto()
    INTERNAL = auto()


class RefusedError(HandfootError):
    """The league refused a request. A member reads the message, so it must contain no server paths."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code


@contextmanager
def report_internal_errors() -> Iterator[None]:
    """Log an unexpected error, and replace it with a `RefusedError` that reveals nothing.

    One failed request must not stop the league, or show the server's paths to a member.
    """
    try:
        yield
    except RefusedError:
        raise
    except Exception as error:
        raise RefusedError(ErrorCode.INTERNAL, hide_internal_error(error)) from None


def hide_internal_error(error: Exception) -> str:
    """Return what a member may read of an error. Anything but a refusal goes to the log instead."""
    if isinstance(error, RefusedError):
        return str(error)
    is_plain = isinstance(error, HandfootError | OSError)
    log.warning("A request failed: %s", error, exc_info=None if is_plain else error)
    return "The league could not answer. Try again, or tell the organiser: its log has the cause."
