"""Read a date and a time as a user types it, and write one so that it can be read back."""

import re
from datetime import datetime, timedelta, timezone
from typing import Final

from dateutil import parser

from handfoot_files import InputError

_DOT_AFTER_HOUR: Final = re.compile(r"(?<![\d.:/-])(\d\d?)\.(\d\d)(?!\.?\d)")
_UTC_BEFORE_OFFSET: Final = re.compile(r"(UTC|GMT)\s*(?=[+-])", re.IGNORECASE)
_YEAR_FIRST: Final = re.compile(r"\D*\d{4}")
_LARGEST_OFFSET: Final = timedelta(hours=14)
_MAX_LENGTH: Final = 80


def show_time(moment: float) -> str:
    """Return a moment in this machine's time zone, with its offset, as in `2035-03-01 18:00+01:00`."""
    local = datetime.fromtimestamp(moment).astimezone()
    return local.isoformat(" ", "seconds" if local.second else "minutes")


def parse_time(written: str, flag: str) -> float:
    """Return the moment that a text names. Without an offset, it is in this machine's time zone.

    A text with more than one possible meaning raises `InputError`, whose message begins with `flag`.
    """
    try:
        return _read(written).timestamp()
    except (parser.ParserError, OverflowError, OSError):
        cause = "It is not a date and a time that exist"
    except ValueError as error:
        cause = str(error)
    example = f"{datetime.now().year + 1}-03-01 18:00"
    raise InputError(
        f"{flag} cannot use {written[:_MAX_LENGTH]!r}. {cause}. "
        f"Write a date and a time, as in '{example}' or '{example}+01:00'."
    )


def _read(written: str) -> datetime:
    if len(written) > _MAX_LENGTH:
        raise ValueError("It is too long")
    # dateutil refuses 18.30, and follows POSIX in taking UTC+1 to be an hour behind UTC.
    text = _UTC_BEFORE_OFFSET.sub(" ", _DOT_AFTER_HOUR.sub(r"\1:\2", written))
    # It also guesses at what is missing or unclear, so read the text under two sets of guesses.
    moment, zone = _guess(text, datetime(2000, 1, 1, 0), day_first=False)
    other, _ = _guess(text, datetime(2004, 3, 3, 1), day_first=False)
    if moment.date() != other.date() or str(moment.year) not in text:
        raise ValueError("It needs a day, a month, and a year of four digits")
    if moment.time() != other.time():
        raise ValueError("A date alone could mean the start of that day or its end")
    if not _YEAR_FIRST.match(text) and _guess(text, moment, day_first=True)[0].date() != moment.date():
        raise ValueError("Either the day or the month could come first")
    return moment if moment.tzinfo else _in_local_zone(moment, zone)


def _guess(text: str, default: datetime, *, day_first: bool) -> tuple[datetime, str | None]:
    """Parse a text, and also return the abbreviation of a time zone that it has instead of an offset."""
    zone = None

    def time_zone(name: str | None, seconds: int | None) -> timezone | None:
        nonlocal zone
        if seconds is None:
            zone = name
            return None
        if name and seconds:
            raise ValueError(f"It has both {name} and an offset")
        if abs(offset := timedelta(seconds=seconds)) > _LARGEST_OFFSET:
            raise parser.ParserError("no time zone has this offset")
        return timezone(offset)

    return parser.parse(text, default=default, dayfirst=day_first, tzinfos=time_zone), zone


def _in_local_zone(clock: datetime, zone: str | None) -> datetime:
    """Return the one moment at which this machine's clocks show this time, under the abbreviation `zone`."""
    moments = {clock.replace(fold=fold).astimezone() for fold in (0, 1)}
    if zone and not (moments := {each for each in moments if each.tzname() == zone}):
        raise ValueError(f"Time zones share names such as {zone}, so give an offset instead")
    if len(moments) > 1:
        raise ValueError("The clocks change then, so that time happens twice or never. Add an offset")
    return moments.pop()
