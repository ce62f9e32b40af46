"""Check and choose the names of bots. A valid name is safe as a file name, and in any page or terminal."""

import re
from collections.abc import Iterable
from typing import Final

from handfoot_harness.errors import UsageError

LONGEST: Final = 40
RESERVED: Final = ("human", "attach")
_GENERIC: Final = ("main", "main__", "bot", "app", "index", "run", "src")
_NAME: Final = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_.-]{{0,{LONGEST - 1}}}")


def check_name(name: str) -> str:
    """Return the name, or raise `UsageError` if a bot cannot have it."""
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"{name[:60]!r} cannot be a name. Use up to {LONGEST} letters, digits, _, . and -, "
            "starting with a letter or a digit."
        )
    if name.lower() in RESERVED:
        raise UsageError(
            f"The name {name!r} is reserved for a seat of `handfoot play`. Give another, as in NAME=BOT."
        )
    return name


def is_generic(name: str) -> bool:
    """Return whether many bots would get this name from their file or folder, as `main.py` gets "main"."""
    return name.lower() in _GENERIC


def name_from(text: str) -> str:
    """Turn any text, such as a file's name, into a valid name."""
    return re.sub(r"[^A-Za-z0-9_.-]", "-", text.strip()).lstrip("_.-")[:LONGEST] or "bot"


def with_suffix(name: str, suffix: str) -> str:
    """Return a valid name that ends in a dash and `suffix`. A long name is cut to make room."""
    suffix = name_from(suffix)[-LONGEST // 2 :]
    return f"{name_from(name)[: LONGEST - len(suffix) - 1]}-{suffix}"


def unique_names(names: Iterable[str]) -> list[str]:
    """Make names unique, ignoring case. A repeated name gets the first number that is still free."""
    wanted = list(names)
    taken = {name.lower() for name in wanted}
    unique: dict[str, str] = {}
    for name in wanted:
        candidate, number = name, 1
        while candidate.lower() in (taken if number > 1 else unique):
            number += 1
            candidate = with_suffix(name, str(number))
        taken.add(candidate.lower())
        unique[candidate.lower()] = candidate
    return list(unique.values())
