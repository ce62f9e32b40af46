"""Report a stored game that is malformed or breaks the rules."""

from collections.abc import Iterator
from contextlib import contextmanager

from handfoot import RecordError
from handfoot_harness.errors import HandfootError


@contextmanager
def blaming_game(which: str) -> Iterator[None]:
    """Turn a `RecordError` into an error for the user, which starts by saying `which` game is wrong."""
    try:
        yield
    except RecordError as error:
        raise HandfootError(f"{which}: {error}") from None
