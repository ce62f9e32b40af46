"""Read settings files, which are written in TOML."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Final

import tomli  # Python 3.11's `tomllib` takes gigabytes to read a key of thousands of dotted parts

from handfoot_files import InputError
from handfoot_files.spelling import nearest, normalize_key
from handfoot_files.text import read_text

TOML_LIMIT: Final = 64 * 1024
"""Settings files are a few lines long; the limit keeps a hostile one cheap to refuse."""
_TYPED_KEY: Final = re.compile(r"^[ \t\xa0]*(\w[\w-]*(?:[ \t\xa0]+[\w-]+)*)[ \t\xa0]*=[ \t\xa0]*", re.M)
"""A key may have spaces, and one that was copied from a web page may have no-break spaces around it."""


def read_toml(
    path: str | os.PathLike[str], known_keys: Iterable[str], shown_as: object = None
) -> dict[str, Any]:
    """Return the file's top-level values by their known keys. `Hand-Size` counts as `hand_size`."""
    known = {normalize_key(key): key for key in known_keys}
    values: dict[str, Any] = {}
    name = shown_as or path  # what error messages call the file
    for written, value in _parse(read_text(path, TOML_LIMIT, name), name).items():
        key = known.get(normalize_key(written))
        if key is None:
            raise InputError(f"{name}: {_unknown_key(written, value, list(known.values()))}")
        if key in values:
            raise InputError(f"{name}: {key!r} is set twice. Keep one of the two lines.")
        values[key] = value
    return values


def _parse(text: str, name: object) -> dict[str, Any]:
    try:
        with suppress(tomli.TOMLDecodeError):  # first as it is, so that a text of several lines stays intact
            return tomli.loads(text)
        return tomli.loads(_TYPED_KEY.sub(lambda key: "_".join(key[1].split()) + " = ", text))
    except tomli.TOMLDecodeError as error:
        line = text.split("\n")[error.lineno - 1]
        raise InputError(
            f"{name}, line {error.lineno}: {line[:80]!r} is not valid TOML ({error.msg:.80}). "
            "Write each key once, use ordinary spaces, and put text in straight quotes, "
            'as in some_key = "text".'
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{name} is nested too deeply, or has too long a number.") from None


def _unknown_key(written: str, value: object, known: list[str]) -> str:
    if isinstance(value, dict) and any(normalize_key(inner) in known for inner in value):
        return f"the settings belong at the top level. Remove the line [{written[:60]}]."
    guess = nearest(written, known)
    advice = f"Did you mean {guess!r}?" if guess else f"The keys are {', '.join(known)}."
    return f"unknown key {written[:60]!r}. {advice}"
