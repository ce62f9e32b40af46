"""Read the text files that people save, whichever editor or spreadsheet wrote them."""

import difflib
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from handfoot_bot.internal import TextError, decode_text, likely_encodings, normalize_key, parse_toml
from handfoot_harness.errors import UsageError

TOML_LIMIT = 64 * 1024
"""Settings files are a few lines long; the limit keeps a hostile one cheap to refuse."""


def decode(data: bytes, name: object) -> str:
    """Return the text in `data`, with `\\n` line ends and no byte order mark. `name` is for messages."""
    with _as_usage_error():
        return decode_text(data, name)


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except TextError as error:
        raise UsageError(str(error)) from None


def read_text(path: str | os.PathLike[str], limit: int) -> str:
    """Return the decoded text of a file of at most `limit` bytes."""
    return decode(read_bytes(path, limit), path)


def read_bytes(path: str | os.PathLike[str], limit: int, shown_as: object = None) -> bytes:
    """Return the content of a file, or refuse it if it has more than `limit` bytes."""
    name = shown_as or path
    with _opened(path, name) as file:
        # A pipe or a device has no size, so the read is bounded as well.
        too_large = os.fstat(file.fileno()).st_size > limit
        data = b"" if too_large else file.read(limit + 1)
    if too_large or len(data) > limit:
        raise UsageError(
            f"{name} is larger than the limit of {_size(limit)}. Check that it is the right file."
        )
    return data


def read_lines(path: str | os.PathLike[str], limit: int) -> Iterator[str]:
    """Yield the decoded lines, each of at most `limit` characters, of a file of any size."""
    with _opened(path, path) as file:
        encoding = likely_encodings(file.peek(4))[0]
        text = io.TextIOWrapper(file, encoding, errors="replace")
        while line := text.readline(limit + 1):
            if len(line) > limit:
                raise UsageError(f"{path} has a line longer than the limit of {_size(limit)}.")
            yield line.replace("\ufeff", "").removesuffix("\x1a")


@contextmanager
def _opened(path: str | os.PathLike[str], name: object) -> Iterator[io.BufferedReader]:
    """Open a file, or standard input for `-`. A failure to read it becomes a `UsageError`."""
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            yield file
    except FileNotFoundError:
        raise UsageError(f"{name} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise UsageError(f"{name} is a folder. Name a file.") from None
    except OSError as error:
        raise UsageError(f"{name} cannot be read: {error.strerror}.") from None


def _size(count: int) -> str:
    for unit, size in (("MiB", 2**20), ("KiB", 2**10)):
        if count >= size:
            return f"{count / size:g} {unit}"
    return f"{count} bytes"


def read_toml(
    path: str | os.PathLike[str], known_keys: Iterable[str], shown_as: object = None
) -> dict[str, Any]:
    """Return the file's top-level values by their known keys. `Hand-Size` counts as `hand_size`."""
    known = {normalize_key(key): key for key in known_keys}
    values: dict[str, Any] = {}
    name = shown_as or path  # what error messages call the file
    with _as_usage_error():
        document = parse_toml(read_bytes(path, TOML_LIMIT, name), name)
    for written, value in document.items():
        key = known.get(normalize_key(written))
        if key is None:
            raise UsageError(f"{name}: {_unknown_key(written, value, list(known.values()))}")
        if key in values:
            raise UsageError(f"{name}: {key!r} is set twice. Keep one of the two lines.")
        values[key] = value
    return values


def _unknown_key(written: str, value: object, known: list[str]) -> str:
    if isinstance(value, dict) and any(normalize_key(inner) in known for inner in value):
        return f"the settings belong at the top level. Remove the line [{written[:60]}]."
    guess = nearest(written, known)
    advice = f"Did you mean {guess!r}?" if guess else f"The keys are {', '.join(known)}."
    return f"unknown key {written[:60]!r}. {advice}"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` is most likely a misspelling of, if any is close."""
    by_key = {normalize_key(choice): choice for choice in choices}
    matches = difflib.get_close_matches(normalize_key(word[:200]), by_key, n=1)
    return by_key[matches[0]] if matches else None
