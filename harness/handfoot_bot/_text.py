"""Decode text and parse TOML, whichever editor wrote them. `load` and the commands share this reader."""

import codecs
import re
import tomllib
from typing import Any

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


class TextError(ValueError):
    """A file is not text, or is not valid TOML."""


def decode_text(data: bytes, name: object) -> str:
    """Return the text in `data`, with `\\n` line ends and no byte order mark. `name` is for messages."""
    if decoded := try_decode(data):
        return decoded[0]
    raise TextError(f"{name} is not a text file, or its encoding is damaged. Save it as plain UTF-8 text.")


def try_decode(data: bytes, chosen_encoding: str | None = None) -> tuple[str, str] | None:
    """Return the text as `decode_text` does, and the encoding that was used, or None if it is not text."""
    for encoding in [chosen_encoding] if chosen_encoding else likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeError:
            continue
        if "\0" not in text:
            # Joining files leaves marks in the middle, and DOS tools end a file with Ctrl-Z.
            text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
            return text, encoding
    return None


def likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Without a mark, UTF-16 shows in the zero byte beside each ASCII character.
    start = data[:1024]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) // 4:
        return ("utf-16-le" if odd > even else "utf-16-be",)
    return ("utf-8", GUESSED_ENCODING)


_SPACED_KEY = re.compile(r"^[ \t\xa0]*(\w[\w-]*(?:[ \t\xa0]+[\w-]+)*)[ \t\xa0]*=[ \t\xa0]*", re.MULTILINE)


def parse_toml(data: bytes, path: object) -> dict[str, Any]:
    """Return the values in a TOML file's content. `path` is for messages."""
    text = decode_text(data, path)
    too_deep = TextError(f"{path} nests more than {TOML_DEPTH} levels deep. Write one `key = value` a line.")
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
        raise TextError(f"{path} is not valid TOML: {_explain(str(error), text)}") from None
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


def normalize_key(key: str) -> str:
    """Return a key in the form in which it is compared. `Hand-Size` counts as `hand_size`."""
    return "_".join(key.casefold().replace("-", " ").split())
