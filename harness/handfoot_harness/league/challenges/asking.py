"""Decide whether a member may have the games that they ask for. A team has one allowance for all kinds."""

import math
import time
from typing import Final

from handfoot_files.spelling import nearest
from handfoot_harness.league.db.challenges import (
    Challenge,
    Seat,
    add_challenge,
    challenge_by_id,
    charges_since,
)
from handfoot_harness.league.db.submissions import Submission, active_versions
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.printing import quantity
from handfoot_harness.store.database import Database

MAX_GAMES: Final = 200
_DAY: Final = 24 * 3600


def challenge_with_version(
    database: Database, user: User, rival_name: str, games: int, allowance: int, own_name: str = ""
) -> Challenge:
    """Queue games of a team's active version. Without `own_name`, that is the one that it sent last."""
    with database.transaction():
        rival = _find_rival(database, rival_name)
        own = [each for each in active_versions(database) if each.team == user.team and not each.is_remote]
        if not (others := [each for each in own if each != rival and own_name in ("", each.name)]):
            problem = f"{rival.name} cannot play itself." if rival in own else "You have no such active bot."
            if not own:
                problem = "You have no active bot here. Submit one, or use `handfoot challenge --bot`."
            raise RefusedError(ErrorCode.FAILED_PRECONDITION, problem)
        games = _check_games(database, user.team, games + games % 2, allowance)
        return add_challenge(database, user.team, Seat.VERSION, others[-1].label, others[-1], rival, games)


def challenge_from_seat(
    database: Database, user: User, seat: Seat, name: str, rival_name: str, games: int, allowance: int
) -> Challenge:
    """Store a challenge whose side is not played by an uploaded version. The caller plays it."""
    with database.transaction():
        rival, games = _find_rival(database, rival_name), _check_games(database, user.team, games, allowance)
        return add_challenge(database, user.team, seat, name, None, rival, games)


def games_left_today(database: Database, team: int, allowance: int) -> int:
    return max(allowance - sum(games for _, games in charges_since(database, team, time.time() - _DAY)), 0)


def own_challenge(database: Database, user: User, id: int) -> Challenge:
    if (challenge := challenge_by_id(database, id)) and challenge.team == user.team:
        return challenge
    raise RefusedError(ErrorCode.NOT_FOUND, f"Your team has no challenge number {id}.")


def _find_rival(database: Database, name: str) -> Submission:
    active = active_versions(database)
    for each in active:
        if name.strip().lower() in (each.name.lower(), each.label.lower()):
            if each.is_remote:
                raise RefusedError(
                    ErrorCode.FAILED_PRECONDITION,
                    f"{each.name} plays from its owner's machine, and cannot be challenged.",
                )
            return each
    guess = nearest(name[:60], {each.name for each in active})
    advice = f"Did you mean {guess!r}?" if guess else "The standings list them."
    raise RefusedError(ErrorCode.NOT_FOUND, f"There is no active bot called {name[:60]!r}. {advice}")


def _check_games(database: Database, team: int, games: int, allowance: int) -> int:
    if not allowance:
        raise RefusedError(ErrorCode.FAILED_PRECONDITION, "This league plays no challenges.")
    most = min(MAX_GAMES, allowance)
    if not 1 <= games <= most:
        raise RefusedError(ErrorCode.INVALID_ARGUMENT, f"A challenge can have from 1 to {most:,} games.")
    until = now = time.time()
    charges = charges_since(database, team, now - _DAY)
    free = left = allowance - sum(charged for _, charged in charges)
    while free < games:
        asked_at, charged = charges.pop(0)
        free, until = free + charged, asked_at + _DAY
    if until > now:
        raise RefusedError(
            ErrorCode.RATE_LIMITED,
            f"Your team has {max(left, 0):,} of its {allowance:,} games a day left. You can have "
            f"{quantity(games, 'game')} in {quantity(math.ceil((until - now) / 3600), 'hour')}.",
        )
    return games
