"""Read text files, whichever editor or spreadsheet saved them."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final, NamedTuple

from handfoot_files import InputError

WINDOWS_WESTERN: Final = "cp1252"
# With more candidates, the library silently misreads short files, such as a list of Cyrillic names.
_OTHER_ENCODINGS: Final = ["utf_16", "utf_32", WINDOWS_WESTERN]


class DecodedText(NamedTuple):
    text: str
    """It has `\\n` line ends and no byte order mark."""
    encoding: str


def decode(data: bytes, name: object) -> DecodedText:
    """Return the text in `data`, and its encoding. `name` is for messages."""
    try:
        text, encoding = data.decode(), "utf_8"  # the library can take valid UTF-8 for Windows-1252
    except UnicodeError:
        import charset_normalizer

        match = charset_normalizer.from_bytes(data, cp_isolation=_OTHER_ENCODINGS).best()
        text, encoding = (str(match), match.encoding) if match else ("", "")
    if not encoding or "\0" in text:
        raise InputError(f"{name} is not text, or its encoding is unclear. Save it as plain UTF-8 text.")
    return DecodedText(tidy(text), encoding)


def tidy(text: str) -> str:
    """Return the text with `\\n` line ends, and without the marks that joined files and DOS tools leave."""
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def read_text(path: str | os.PathLike[str], limit: int, shown_as: object = None) -> str:
    """Return the text of a file of at most `limit` bytes."""
    return decode(read_bytes(path, limit, shown_as), shown_as or path).text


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
            yield tidy(line)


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
