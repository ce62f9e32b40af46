"""Make users' text safe to print, and write counts with their nouns."""

import re

# Control codes but tab and newline; marks that reorder or break lines; halves of surrogate pairs.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Escape every character that a terminal would act on, as in `\\x1b`. Newlines and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def quantity(count: int, noun: str) -> str:
    """Write a count with its noun, such as "1 game" or "2,000 games"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
