"""Check the types of the arguments of the public Python functions.

Each function takes an argument's name and value. It returns the value as a plain Python type, so that NumPy's
numbers work too, or raises a `TypeError` that names the argument and says what it needs.
"""

import numbers
import os
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any


def wrong_type(name: str, needed: str, value: object) -> TypeError:
    return TypeError(f"{name} needs {needed}, not {reprlib.repr(value)} ({type(value).__name__})")


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real)


def whole_number(name: str, value: Any) -> int:
    if not _is_number(value) or value % 1:
        raise wrong_type(name, "a whole number", value)
    return int(value)


def number(name: str, value: Any) -> float:
    if not _is_number(value):
        raise wrong_type(name, "a number", value)
    return value if type(value) is int else float(value)


def switch(name: str, value: object) -> bool:
    """Return the value as a bool. Text is refused, because "false" would count as true."""
    if isinstance(value, str | bytes):
        raise wrong_type(name, "True or False", value)
    return bool(value)


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "text", value)
    return value


def text_or_number(name: str, value: object) -> str:
    """Return the value as text. A number is converted, as it would on the command line."""
    if not (isinstance(value, str) or _is_number(value)) or isinstance(value, bool):
        raise wrong_type(name, "text or a number", value)
    return str(value)


def path(name: str, value: object, needed: str = "a path") -> str:
    written = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(written, str):
        raise wrong_type(name, needed, value)
    return written


def items(name: str, value: object, of: str) -> list[object]:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise wrong_type(name, f"a list of {of}", value)
    return list(value)


def pair(name: str, value: object, example: str) -> tuple[object, object]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    both = tuple(value) if is_list else ()  # type: ignore[arg-type]
    if len(both) != 2:
        raise wrong_type(name, f"a pair such as {example}", value)
    return both
