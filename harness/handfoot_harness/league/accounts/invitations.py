"""Invite the members of a league, and check and revoke their tokens."""

import hashlib
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from handfoot_files.spelling import nearest
from handfoot_harness.errors import UsageError
from handfoot_harness.league.accounts.names import check_team_name, check_user_name
from handfoot_harness.league.accounts.teams import place_user
from handfoot_harness.league.db.teams import clear_code
from handfoot_harness.league.db.users import (
    User,
    all_users,
    clear_token,
    mark_tokens_printed,
    store_token,
    user_by_token_hash,
)
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.messages import log
from handfoot_harness.store.database import Database


@contextmanager
def invite(
    database: Database, names: Sequence[str], *, teams: Mapping[str, str] = {}, renew: bool = False
) -> Iterator[dict[str, str]]:
    """Store new tokens, and yield them by name for the block to print. No transaction is open meanwhile.

    `teams` has the name of the team for each user who is to be in one, or to be moved to one.
    A user who has a token is left out, unless `renew` is set. If the block raises, its tokens
    count as never printed, and the next invitation of those users replaces them.
    """
    tokens, moves = {}, []
    with database.transaction():
        # Those without a team come last, so that their order never decides who shares a team.
        for written in sorted(names, key=lambda name: not teams.get(name)):
            name, team, token = check_user_name(written), teams.get(written), new_token()
            moves.append(place_user(database, name, check_team_name(team) if team else ""))
            if store_token(database, name, hash_token(token), renew=renew):
                tokens[name] = token
    for move in filter(None, moves):
        log.info(move)
    yield tokens
    with database.transaction():
        mark_tokens_printed(database, map(hash_token, tokens.values()))


def revoke(database: Database, name: str) -> User:
    users = {user.name.casefold(): user for user in all_users(database)}
    user = users.get(check_user_name(name).casefold())
    if user is None:
        guess = nearest(name, (user.name for user in users.values()))
        advice = f"Did you mean {guess!r}?" if guess else "`handfoot league users` lists them."
        raise UsageError(f"There is no user called {name!r}. {advice}")
    with database.transaction():
        clear_token(database, user)
        clear_code(database, user.team)  # with it, they could sign up and join again
    return user


def authenticate(database: Database, token: str) -> User:
    """Return the user who has this token, or raise `RefusedError`."""
    if user := user_by_token_hash(database, hash_token(token.strip())):
        return user
    raise RefusedError(
        ErrorCode.UNKNOWN_TOKEN,
        "The token is unknown, or was revoked. Check that it is complete, or ask the organiser for another.",
    )


def new_token() -> str:
    return f"hf_{secrets.token_hex(20)}"


def hash_token(token: str) -> bytes:
    """Hash a token. It has 160 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).digest()
