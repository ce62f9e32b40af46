"""Read the text files that people save, whichever editor or spreadsheet wrote them."""

import codecs
import difflib
import io
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from handfoot_harness.errors import UsageError

TOML_LIMIT = 64 * 1024
"""Settings files are a few lines long; the limit keeps a hostile one cheap to refuse."""

TOML_DEPTH = 8

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


GUESSED_ENCODING = "cp1252"
"""Text that is not Unicode is read as Windows-1252, although its bytes cannot confirm that."""


def decode(data: bytes, name: object) -> str:
    """Return the text in `data`, with `\\n` line ends and no byte order mark. `name` is for messages."""
    if decoded := try_decode(data):
        return decoded[0]
    raise UsageError(f"{name} is not a text file, or its encoding is damaged. Save it as plain UTF-8 text.")


def try_decode(data: bytes, chosen_encoding: str | None = None) -> tuple[str, str] | None:
    """Return the text as `decode` does, and the encoding that was used, or None if it is not text."""
    for encoding in [chosen_encoding] if chosen_encoding else _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeError:
            continue
        if "\0" not in text:
            # Joining files leaves marks in the middle, and DOS tools end a file with Ctrl-Z.
            text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
            return text, encoding
    return None


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Without a mark, UTF-16 shows in the zero byte beside each ASCII character.
    start = data[:1024]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) // 4:
        return ("utf-16-le" if odd > even else "utf-16-be",)
    return ("utf-8", GUESSED_ENCODING)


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
        encoding = _likely_encodings(file.peek(4))[0]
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
    known = {_normalize_key(key): key for key in known_keys}
    values: dict[str, Any] = {}
    name = shown_as or path  # what error messages call the file
    for written, value in _parse_toml(decode(read_bytes(path, TOML_LIMIT, name), name), name).items():
        key = known.get(_normalize_key(written))
        if key is None:
            raise UsageError(f"{name}: {_unknown_key(written, value, list(known.values()))}")
        if key in values:
            raise UsageError(f"{name}: {key!r} is set twice. Keep one of the two lines.")
        values[key] = value
    return values


_SPACED_KEY = re.compile(r"^[ \t\xa0]*(\w[\w-]*(?:[ \t\xa0]+[\w-]+)*)[ \t\xa0]*=[ \t\xa0]*", re.MULTILINE)


def _parse_toml(text: str, path: object) -> dict[str, Any]:
    too_deep = UsageError(f"{path} nests more than {TOML_DEPTH} levels deep. Write one `key = value` a line.")
    # The parser takes quadratic time over a long dotted key, so that is refused unparsed.
    if re.search(r"""^[ \t\[]*(?:(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*\.[ \t]*){64}""", text, re.MULTILINE):
        raise too_deep
    try:
        try:
            document = tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            # TOML allows no space in a bare key. Valid files never get here, so their strings stay intact.
            document = tomllib.loads(_SPACED_KEY.sub(lambda found: "_".join(found[1].split()) + " = ", text))
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML: {_explain(str(error), text)}") from None
    if _is_deeper(document, TOML_DEPTH):
        raise too_deep
    return document


def _explain(error: str, text: str) -> str:
    if error.startswith("Cannot overwrite"):
        return f"a key is set twice {error[error.find('(') :]}. Keep one of the two lines."
    if re.search("[“”‘’]", text):
        return f'{error}. Use straight quotes ("), not curly ones.'
    return f'{error}. Write one `key = value` a line, with text in quotes, as in name = "ada".'


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)


def _unknown_key(written: str, value: object, known: list[str]) -> str:
    if isinstance(value, dict) and any(_normalize_key(inner) in known for inner in value):
        return f"the settings belong at the top level. Remove the line [{written[:60]}]."
    guess = nearest(written, known)
    advice = f"Did you mean {guess!r}?" if guess else f"The keys are {', '.join(known)}."
    return f"unknown key {written[:60]!r}. {advice}"


def _normalize_key(key: str) -> str:
    return "_".join(key.casefold().replace("-", " ").split())


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` is most likely a misspelling of, if any is close."""
    by_key = {_normalize_key(choice): choice for choice in choices}
    matches = difflib.get_close_matches(_normalize_key(word[:200]), by_key, n=1)
    return by_key[matches[0]] if matches else None
