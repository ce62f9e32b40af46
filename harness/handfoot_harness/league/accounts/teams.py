"""Put users in teams, and move them between teams. A team owns its bots, logs, limits and milestones."""

import secrets
from typing import Final

from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.teams import (
    Team,
    add_team,
    change_team,
    clear_code,
    rename_team,
    set_code_if_missing,
    team_by_code,
    team_by_id,
    team_by_name,
)
from handfoot_harness.league.db.users import User, add_user, user_by_name, users_of_team
from handfoot_harness.league.submissions.lifecycle import retire_bots_of_team
from handfoot_harness.store.database import Database

_CODE_LETTERS: Final = "ACDEFGHJKMNPQRTUVWXY34679"
"""No two of these look alike."""
_CODE_LENGTH: Final = 10


def place_user(database: Database, name: str, team_name: str) -> str:
    """Add a user to a team, or move them to it. Return what a move changed. Call it in a transaction.

    Without a `team_name`, a new user gets a team of their own, and a known one stays where they are.
    """
    team = team_by_name(database, team_name or name)
    if user := user_by_name(database, name):
        is_move = team_name and not (team and team.id == user.team)
        return _move(database, user, team, team_name) if is_move else ""
    if team and not team_name:
        raise UsageError(
            f"{name} has no team, and {team.name} is the name of another team. Give that team's name to "
            "put them in it, or another name to keep them apart. Nobody was invited."
        )
    add_user(database, name, (team or add_team(database, team_name or name)).id)
    return ""


def _move(database: Database, user: User, team: Team | None, team_name: str) -> str:
    is_alone = len(users_of_team(database, user.team)) == 1
    if is_alone and not team:
        rename_team(database, user.team, team_name)
        return f"The team of {user.name} is now called {team_name}, and keeps its bots and passes."
    team = team or add_team(database, team_name)
    change_team(database, user.id, team.id)
    clear_code(database, user.team)
    moved = (
        f"Moved {user.name} from the team {user.team_name} to {team.name}. They keep the passes of their "
        f"time in {user.team_name}, and its bots stay with that team."
    )
    if is_alone and (retired := retire_bots_of_team(database, user.team)):
        return f"{moved} It has no members now, so these are retired: {', '.join(retired)}."
    return moved


def team_code(database: Database, team: int) -> str:
    """Return the code with which a person who signs up joins this team."""
    if not team_by_id(database, team).code:
        set_code_if_missing(
            database, team, "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
        )
    return team_by_id(database, team).code or ""


def find_team(database: Database, code: str) -> Team | None:
    """Return the team that has this code, in any letter case and with any spaces."""
    return team_by_code(database, "".join(code.split()).upper())
