"""This module keeps names as text in a spreadsheet, which would run `=1+1` and read `1-2` as a date."""

import re

_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_CONVERTED = re.compile(
    rf"[=+\-@\t\r].*|[\d.\-]+(?:e-?\d+)?|\d+-?{_MONTH}[\d-]*|{_MONTH}-?\d[\d-]*|true|false",
    re.IGNORECASE | re.DOTALL,
)


def guard(text: str) -> str:
    """Put an apostrophe in front of text that a spreadsheet would convert to something else.

    Digits alone stay as they are, so that a gradebook can match a student number.
    """
    return f"'{text}" if _CONVERTED.fullmatch(text) and not text.isdigit() else text


def unguard(cell: str) -> str:
    """Remove the apostrophe that was added to keep a cell as text."""
    return cell[1:] if cell.startswith("'") and _CONVERTED.fullmatch(cell[1:]) else cell
