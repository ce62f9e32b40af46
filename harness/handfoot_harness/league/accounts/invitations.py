"""Invite the members of a league, and check and revoke their tokens."""

import hashlib
import secrets
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Final

from handfoot_files.spelling import nearest
from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.users import (
    HOUSE,
    User,
    all_users,
    clear_token,
    mark_tokens_printed,
    store_token,
    user_by_token_hash,
)
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.store.database import Database

MAX_NAME_LENGTH: Final = 60
_PUNCTUATION: Final = " _.-',@"


def check_user_name(written: str) -> str:
    """Return the normalised name, or raise `UsageError`.

    People's names come in every script, so this allows more than a bot's name does. It is never used as a
    path.
    """
    name = " ".join(unicodedata.normalize("NFKC", written).replace("’", "'").split())
    allowed = all(unicodedata.category(each)[0] in "LMN" or each in _PUNCTUATION for each in name)
    if not (allowed and name[:1].isalnum() and len(name) <= MAX_NAME_LENGTH):
        raise UsageError(
            f"{written[:80]!r} cannot be a user's name. Use up to {MAX_NAME_LENGTH} letters, digits, spaces "
            "and _ . - ' , @, starting with a letter or a digit."
        )
    if name.casefold() == HOUSE:
        raise UsageError(f"The name {name!r} is reserved for the owner of the league's own bots.")
    return name


@contextmanager
def invite(database: Database, names: Sequence[str], *, renew: bool = False) -> Iterator[dict[str, str]]:
    """Store new tokens, and yield them by name for the block to print. No transaction is open meanwhile.

    A user who has a token is left out, unless `renew` is set. If the block raises, its tokens
    count as never printed, and the next invitation of those users replaces them.
    """
    tokens = {}
    with database.transaction():
        for name in map(check_user_name, names):
            token = f"hf_{secrets.token_hex(20)}"
            if store_token(database, name, _hash(token), renew=renew):
                tokens[name] = token
    yield tokens
    mark_tokens_printed(database, map(_hash, tokens.values()))


def revoke(database: Database, name: str) -> User:
    users = {user.name.casefold(): user for user in all_users(database)}
    user = users.get(check_user_name(name).casefold())
    if user is None:
        guess = nearest(name, (user.name for user in users.values()))
        advice = f"Did you mean {guess!r}?" if guess else "`handfoot league users` lists them."
        raise UsageError(f"There is no user called {name!r}. {advice}")
    clear_token(database, user)
    return user


def authenticate(database: Database, token: str) -> User:
    """Return the user who has this token, or raise `RefusedError`."""
    if user := user_by_token_hash(database, _hash(token.strip())):
        return user
    raise RefusedError(
        ErrorCode.UNKNOWN_TOKEN,
        "The token is unknown, or was revoked. Check that it is complete, or ask the organiser for another.",
    )


def _hash(token: str) -> bytes:
    """Hash a token. It has 160 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).digest()
