"""Define `handfoot league invite`."""

import csv
import io
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from handfoot_harness.cli import options
from handfoot_harness.errors import UsageError, as_usage_error

if TYPE_CHECKING:
    from handfoot_harness.league.accounts.roster import Invitee
    from handfoot_harness.league.folder import League


def invite(
    folder: options.LeagueFolder,
    user: Annotated[str | None, Argument(metavar="USER", help="The name that the pages will show.")] = None,
    team: Annotated[
        str | None, Option(metavar="NAME", help="The user's team. A user who is in another is moved.")
    ] = None,
    roster: Annotated[
        str | None,
        Option(metavar="FILE", help="A list of users: a name on each line, or a CSV with a header."),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="HEADING", help="The roster's column of names, or its number. Repeat it to join two."),
    ] = None,
    no_header: Annotated[bool, Option("--no-header", help="The roster's first line is a user too.")] = False,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The roster's encoding, such as windows-1251.")
    ] = None,
    link: Annotated[bool, Option("--link", help="Print the path of a page where people sign up.")] = False,
    uses: Annotated[int | None, Option(metavar="N", help="How many more people may use the link.")] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="When the link stops working.")] = None,
    renew: Annotated[bool, Option("--renew", help="Replace a user's token, or the link.")] = False,
) -> None:
    """Print a new user's token, a CSV of tokens for a roster, or a link. No token can be shown again."""
    from handfoot_harness.league.accounts.names import check_team_name, check_user_name
    from handfoot_harness.league.accounts.roster import Invitee, read_roster
    from handfoot_harness.league.folder import open_league
    from handfoot_harness.messages import log

    if (user is not None) + (roster is not None) + link != 1:
        raise UsageError("Name one USER, give a class with --roster FILE, or ask for a --link.")
    if roster is None and (column or no_header or encoding):
        raise UsageError(
            "--column, --no-header and --encoding describe a roster. Give it with --roster FILE."
        )
    if user is None and team is not None:
        raise UsageError(
            "--team is for one USER. A roster has a column 'team', and a link lets people choose."
        )
    if not link and (uses is not None or until is not None):
        raise UsageError("--uses and --until limit a link. Add --link.")
    league = open_league(folder)
    if user is not None:
        invitee = Invitee(check_user_name(user), team="" if team is None else check_team_name(team))
        _invite_one(league, invitee, renew)
    elif roster is not None:
        found = read_roster(roster, columns=column or (), has_header=not no_header, encoding=encoding)
        for note in found.notes:
            log.info(note)
        _invite_class(league, found.invitees, renew)
    else:
        _print_link(league, uses, until, renew)


def _invite_one(league: "League", one: "Invitee", renew: bool) -> None:
    from handfoot_harness.league.accounts import invitations
    from handfoot_harness.messages import log

    with (
        league.database() as database,
        invitations.invite(database, [one.name], teams={one.name: one.team}, renew=renew) as tokens,
    ):
        if tokens:
            _print_tokens([list(tokens.values())])
        elif one.team:
            log.info(f"{one.name} is in the team {one.team}, and keeps their token.")
        else:
            raise UsageError(f"{one.name} has a token already. To replace it, add --renew.")


def _invite_class(league: "League", invitees: list["Invitee"], renew: bool) -> None:
    from handfoot_files.csv_cells import guard
    from handfoot_harness.league.accounts import invitations
    from handfoot_harness.messages import log

    teams = {one.name: one.team for one in invitees}
    width = 4 if any(teams.values()) else 3
    with (
        league.database() as database,
        invitations.invite(database, list(teams), teams=teams, renew=renew) as tokens,
    ):
        new = [one for one in invitees if one.name in tokens]
        rows = [[guard(one.name), tokens[one.name], one.email, guard(one.team)] for one in new]
        _print_tokens([row[:width] for row in [["user", "token", "email", "team"], *rows]])
    kept = len(invitees) - len(tokens)
    others = f" {kept:,} had a token already, and keep it." if kept else ""
    log.info(f"Invited {len(tokens):,}.{others}")


def _print_link(league: "League", uses: int | None, until: str | None, renew: bool) -> None:
    from handfoot_files.times import parse_time
    from handfoot_harness.league.accounts.sign_up import describe_link, offer_link
    from handfoot_harness.messages import log

    with as_usage_error():
        moment = None if until is None else parse_time(until, "--until")
    with league.database() as database:
        link = offer_link(database, uses=uses, until=moment, renew=renew)
    print(f"{league.settings.base_path}/sign-up/{link.secret}")
    log.info(describe_link(link))


def print_in_utf8() -> None:
    """Make stdout use UTF-8 whatever the locale is, so that no two names in a CSV come out alike."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


def _print_tokens(rows: list[list[str]]) -> None:
    print_in_utf8()
    try:
        csv.writer(sys.stdout, lineterminator="\n").writerows(rows)
        sys.stdout.flush()
    except OSError as error:
        raise UsageError(
            f"The tokens could not all be printed: {error.strerror}. Hand out none of them, and run the "
            "same command again: it replaces them."
        ) from None
