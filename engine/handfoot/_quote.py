"""Showing a value from outside in an error message."""

from typing import Final

_LONGEST: Final = 40


def quote(value: object) -> str:
    """Short, on one line and free of escape codes. `repr` fails on deep nesting and on huge numbers."""
    if isinstance(value, str):
        return repr(value[:_LONGEST]) + "..." * (len(value) > _LONGEST)
    if isinstance(value, int) and abs(value) >= 10**_LONGEST:
        return "a huge number"
    if value is None or isinstance(value, int | float):
        return repr(value)
    return f"a value of type {type(value).__name__}"
