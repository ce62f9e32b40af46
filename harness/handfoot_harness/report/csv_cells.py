"""Keeping a name as text in a spreadsheet, which would run `=1+1` and make a date of `1-2`."""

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
    """With an apostrophe in front, if a spreadsheet would take it for something else."""
    return f"'{text}" if _CONVERTED.fullmatch(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if guard(cell[1:]) == cell else cell
