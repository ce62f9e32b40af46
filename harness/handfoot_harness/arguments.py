"""Check the types of the arguments of the public Python functions.

Each function takes an argument's name and value. It returns the value as a plain Python type, so that NumPy's
values work too, or raises a `TypeError` that names the argument and says what it needs.
"""

import os
import reprlib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, cast

import msgspec


def wrong_type(name: str, needed: str, value: object) -> TypeError:
    return TypeError(f"{name} needs {needed}, not {reprlib.repr(value)} ({type(value).__name__})")


def _convert(name: str, value: Any, kind: Any, needed: str) -> Any:
    plain = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(plain, Iterable) and not isinstance(plain, str | bytes | Mapping):
        plain = list(plain)
    try:
        return msgspec.convert(os.fspath(plain) if isinstance(plain, os.PathLike) else plain, kind)
    except msgspec.ValidationError:
        raise wrong_type(name, needed, value) from None


def whole_number(name: str, value: object) -> int:
    return int(_convert(name, value, int | Annotated[float, msgspec.Meta(multiple_of=1)], "a whole number"))


def number(name: str, value: object) -> float:
    return cast(float, _convert(name, value, int | float, "a number"))


def switch(name: str, value: object) -> bool:
    return bool(_convert(name, value, bool | int | None, "True or False"))


def text(name: str, value: object) -> str:
    return str(_convert(name, value, str, "text"))


def text_or_number(name: str, value: object) -> str:
    """Return the value as text. A number is converted, as it would on the command line."""
    return str(_convert(name, value, str | int | float, "text or a number"))


def path(name: str, value: object, needed: str = "a path") -> str:
    return str(_convert(name, value, str, needed))


def items(name: str, value: object, of: str) -> list[object]:
    return list(_convert(name, value, list, f"a list of {of}"))


def pair(name: str, value: object, example: str) -> tuple[object, object]:
    first, second = _convert(name, value, tuple[Any, Any], f"a pair such as {example}")
    return first, second
