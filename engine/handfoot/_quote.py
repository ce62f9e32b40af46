"""This module quotes untrusted values for error messages."""

from typing import Final

_MAX_LENGTH: Final = 40


def quote(value: object) -> str:
    """Return a short description of a value, on one line and without escape codes.

    `repr` is not enough, because it fails on deep nesting and on huge numbers.
    """
    if isinstance(value, str):
        return repr(value[:_MAX_LENGTH]) + "..." * (len(value) > _MAX_LENGTH)
    if isinstance(value, int) and abs(value) >= 10**_MAX_LENGTH:
        return "a huge number"
    if value is None or isinstance(value, int | float):
        return repr(value)
    return f"a value of type {type(value).__name__}"
