"""Read text files, whichever editor or spreadsheet saved them."""

import io
import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from handfoot_files import InputError

_ACCENTED_WORD: Final = re.compile(r"\w{0,20}[^\x00-\x7f\xa0]\w{0,20}")
_UNLIKELY_WORD: Final = re.compile(r"[\xa1-\xff]{4,20}|\b[\xc0-\xff]{2,3}\b|[a-z]{0,20}[£¥¯³¹¼¾][a-z]{1,20}")
"""What Cyrillic, Greek, East Asian and Polish names turn into when they are read as Windows-1252."""
_SAVE_AS_UTF_8: Final = "Save it as plain UTF-8 text"
_NAME_THE_ENCODING: Final = (
    f"{_SAVE_AS_UTF_8}, or name its encoding, as in --encoding windows-1250 (Central European), "
    "windows-1251 (Cyrillic), windows-1252 (Western), macintosh, shift_jis or gbk"
)


def decode(data: bytes, name: object, *, is_table: bool = False, encoding: str | None = None) -> str:
    """Return the text in `data`, with `\\n` line ends and no byte order mark. `name` is for messages.

    A few names are too little to tell one old encoding from another. So text that is not Unicode is read as
    Windows-1252, with a warning. A table is full of names, and is refused if they make no sense that way.
    """
    advice = _NAME_THE_ENCODING if is_table else _SAVE_AS_UTF_8
    try:
        text = _strictly(data, encoding or json.detect_encoding(data))
    except LookupError:
        raise InputError(f"{name}: there is no encoding called {encoding!r}. {advice}.") from None
    if text is not None:
        return text
    if encoding or (text := _strictly(data, "cp1252")) is None:
        raise InputError(f"{name} is not a text file in {encoding or 'UTF-8'}. {advice}.")
    if is_table and (word := _UNLIKELY_WORD.search(text)):
        raise InputError(f"{name} is not in UTF-8, and as Windows-1252 it has {word[0]!r}. {advice}.")
    if word := _ACCENTED_WORD.search(text):
        guess = f"{name} is not in UTF-8, so it was read as Windows-1252, which gives {word[0]!r}."
        logging.getLogger("handfoot").warning(f"{guess} Is that misspelt? {advice}.")
    return text


def _strictly(data: bytes, encoding: str) -> str | None:
    """Return the text, or None if the data is not text in this encoding."""
    try:
        return None if "\0" in (text := data.decode(encoding)) else _tidy(text)
    except UnicodeError:
        return None


def _tidy(text: str) -> str:
    """Return the text with `\\n` line ends, and without the marks that joined files and DOS tools leave."""
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def read_text(path: str | os.PathLike[str], limit: int, shown_as: object = None) -> str:
    """Return the text of a file of at most `limit` bytes."""
    return decode(read_bytes(path, limit, shown_as), shown_as or path)


def read_bytes(path: str | os.PathLike[str], limit: int, shown_as: object = None) -> bytes:
    """Return the content of a file, or refuse it if it has more than `limit` bytes."""
    name = shown_as or path
    with _opened(path, name) as file:
        # A pipe or a device has no size, so the read is bounded as well.
        too_large = os.fstat(file.fileno()).st_size > limit
        data = b"" if too_large else file.read(limit + 1)
    if too_large or len(data) > limit:
        raise InputError(
            f"{name} is larger than the limit of {_size(limit)}. Check that it is the right file."
        )
    return data


def read_json_lines(path: str | os.PathLike[str], limit: int) -> Iterator[str]:
    """Yield the lines, each of at most `limit` characters, of a JSON file of any size."""
    with _opened(path, path) as file:
        text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), errors="replace")
        while line := text.readline(limit + 1):
            if len(line) > limit:
                raise InputError(f"{path} has a line longer than the limit of {_size(limit)}.")
            yield _tidy(line)


@contextmanager
def _opened(path: str | os.PathLike[str], name: object) -> Iterator[io.BufferedReader]:
    """Open a file, or standard input for `-`. A failure to read it becomes a `InputError`."""
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            yield file
    except FileNotFoundError:
        raise InputError(f"{name} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{name} is a folder. Name a file.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None


def _size(count: int) -> str:
    for unit, size in (("MiB", 2**20), ("KiB", 2**10)):
        if count >= size:
            return f"{count / size:g} {unit}"
    return f"{count} bytes"
