"""Let people sign themselves up, on a page whose secret address the organiser hands out."""

import secrets
from dataclasses import replace
from typing import Final

from handfoot_files.times import show_time
from handfoot_harness.errors import UsageError
from handfoot_harness.league.accounts.invitations import hash_token, new_token
from handfoot_harness.league.accounts.names import check_team_name, check_user_name
from handfoot_harness.league.accounts.teams import find_team
from handfoot_harness.league.db.sign_up_link import SignUpLink, count_use, read_link, store_link
from handfoot_harness.league.db.teams import Team, add_team, team_by_name
from handfoot_harness.league.db.users import (
    add_user,
    count_users,
    mark_tokens_printed,
    store_token,
    user_by_name,
)
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.printing import quantity
from handfoot_harness.store.database import Database

MAX_USERS: Final = 10_000
"""No link takes a league beyond this many users."""


def offer_link(database: Database, *, uses: int | None, until: float | None, renew: bool) -> SignUpLink:
    """Return the league's link, with any limits that are given. With `renew`, a new one replaces it."""
    if uses is not None and not 0 <= uses <= MAX_USERS:
        raise UsageError(f"--uses needs a number from 0 to {MAX_USERS:,}; got {uses}.")
    with database.transaction():
        link = (None if renew else read_link(database)) or SignUpLink(secrets.token_hex(12))
        link = replace(link, uses_left=link.uses_left if uses is None else uses, until=until or link.until)
        store_link(database, link)
    return link


def describe_link(link: SignUpLink) -> str:
    if not link.is_open:
        return "The link is closed. To open it again, give --uses or --until."
    people = "Anyone" if link.uses_left is None else f"Up to {quantity(link.uses_left, 'more user')}"
    until = "" if link.until is None else f", until {show_time(link.until)}"
    return f"{people} can sign up at this path of the league's pages{until}. --uses 0 closes it."


def check_link(database: Database, secret: str) -> None:
    """Raise `RefusedError` unless a person may sign up with this link now."""
    link = read_link(database)
    if not (link and secrets.compare_digest(link.secret.encode(), secret.encode(errors="replace"))):
        raise RefusedError(
            ErrorCode.NOT_FOUND, "This link is incomplete, or was cancelled. Ask the organiser for another."
        )
    if not link.is_open or count_users(database) >= MAX_USERS:
        raise RefusedError(
            ErrorCode.PERMISSION_DENIED, "Signing up has closed. Ask the organiser for a token."
        )


def sign_up(database: Database, secret: str, name: str, team_name: str, code: str) -> str:
    """Add a user to a new team, or to the one that has this code, and return their token."""
    token = new_token()
    with database.transaction():
        check_link(database, secret)
        try:
            if user_by_name(database, name := check_user_name(name)):
                raise UsageError(
                    f"The name {name} is taken. If it is yours, sign in with your token, or ask the "
                    "organiser for a new one. Otherwise choose another."
                )
            add_user(database, name, _chosen_team(database, name, team_name.strip(), code.strip()).id)
        except UsageError as error:
            raise RefusedError(ErrorCode.INVALID_ARGUMENT, str(error)) from None
        store_token(database, name, hash_token(token), renew=False)
        mark_tokens_printed(database, [hash_token(token)])
        count_use(database)
    return token


def _chosen_team(database: Database, user_name: str, team_name: str, code: str) -> Team:
    if not code:
        if taken := team_by_name(database, name := check_team_name(team_name or user_name)):
            raise UsageError(
                f"There is a team called {taken.name} already. To join it, ask a member for its code. "
                "Otherwise choose another name for your team."
            )
        return add_team(database, name)
    if not (team := find_team(database, code)):
        raise UsageError("No team has that code. Your teammate finds the current one on their account page.")
    if team_name and team_by_name(database, check_team_name(team_name)) != team:
        raise UsageError("That code is for a team with another name. Give either a name or a code.")
    return team
