"""Check the names of users and teams, and make a bot's name from one."""

import unicodedata
from contextlib import suppress
from typing import Final

from handfoot_harness.bots.sources.names import check_name, name_from
from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.users import HOUSE
from handfoot_harness.league.errors import ErrorCode, RefusedError

MAX_NAME_LENGTH: Final = 60
_PUNCTUATION: Final = " _.-',@"
_TEAM_PUNCTUATION: Final = f"{_PUNCTUATION}&+!?#()/:"
_LETTERS_WITHOUT_A_BASE: Final = str.maketrans(
    dict(zip("øØłŁđĐðÐı", "oOlLdDdDi", strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th"}
)


def check_user_name(written: str) -> str:
    """Return the normalised name, or raise `UsageError`.

    People's names come in every script, so this allows more than a bot's name does. It is never used as a
    path.
    """
    return _check(written, "user", _PUNCTUATION)


def check_team_name(written: str) -> str:
    return _check(written, "team", _TEAM_PUNCTUATION)


def _check(written: str, whose: str, punctuation: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", written).replace("’", "'").split())
    allowed = all(unicodedata.category(each)[0] in "LMN" or each in punctuation for each in name)
    if not (allowed and name[:1].isalnum() and len(name) <= MAX_NAME_LENGTH):
        raise UsageError(
            f"{written[:80]!r} cannot be a {whose}'s name. Use up to {MAX_NAME_LENGTH} letters, digits, "
            f"spaces and {' '.join(punctuation.strip())}, starting with a letter or a digit."
        )
    if name.casefold() == HOUSE:
        raise UsageError(f"The name {name!r} is reserved for the owner of the league's own bots.")
    return name


def check_bot_name(name: str) -> str:
    """Return the name that a member gave a bot, or raise `RefusedError`."""
    try:
        return check_name(name)
    except UsageError as error:
        raise RefusedError(ErrorCode.INVALID_ARGUMENT, str(error)) from None


def as_bot_name(name: str) -> str | None:
    """Return a person's or a team's name as a bot could have it, or None if it is not in Latin letters."""
    letters = unicodedata.normalize("NFKD", name).translate(_LETTERS_WITHOUT_A_BASE)
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    with suppress(UsageError):
        if plain.isascii():
            return check_name("-".join(filter(None, name_from(plain).split("-"))))
    return None
