"""The members of a league, and their tokens."""

import hashlib
import secrets
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Final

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
from handfoot_harness.textfiles import nearest

LONGEST_NAME: Final = 60
_PUNCTUATION: Final = " _.-',@"


def check_user_name(written: str) -> str:
    """People's names come in every script, so this allows more than a bot's does. None is ever a path."""
    name = " ".join(unicodedata.normalize("NFKC", written).replace("’", "'").split())
    allowed = all(unicodedata.category(each)[0] in "LMN" or each in _PUNCTUATION for each in name)
    if not (allowed and name[:1].isalnum() and len(name) <= LONGEST_NAME):
        raise UsageError(
            f"{written[:80]!r} cannot be a user's name. Use up to {LONGEST_NAME} letters, digits, spaces "
            "and _ . - ' , @, starting with a letter or a digit."
        )
    if name.casefold() == HOUSE:
        raise UsageError(f"The name {name!r} is reserved for the owner of the league's own bots.")
    return name


@contextmanager
def invite(database: Database, names: Sequence[str], *, renew: bool = False) -> Iterator[dict[str, str]]:
    """Store new tokens, and yield them by name for the block to print. No transaction is open meanwhile.

    A user who has a token is left out, unless `renew` is set. If the block does not end well, its tokens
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
        cure = f"Did you mean {guess!r}?" if guess else "`handfoot league users` lists them."
        raise UsageError(f"There is no user called {name!r}. {cure}")
    clear_token(database, user)
    return user


def authenticate(database: Database, token: str) -> User:
    if user := user_by_token_hash(database, _hash(token.strip())):
        return user
    raise RefusedError(
        ErrorCode.UNKNOWN_TOKEN,
        "The token is unknown, or was revoked. Check that it is whole, or ask the organiser for a new one.",
    )


def _hash(token: str) -> bytes:
    """A token has 160 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).digest()
