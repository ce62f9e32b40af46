"""List a league's users for the organiser, with their bots or with their results in a final."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from handfoot_files.csv_cells import guard
from handfoot_files.times import show_time
from handfoot_harness.league.db.submissions import Submission, SubmissionStatus, all_submissions
from handfoot_harness.league.db.users import User, all_users
from handfoot_harness.ratings.ranks import ranks
from handfoot_harness.store.database import Database
from handfoot_harness.terminal.results import add_figures, plain_table
from handfoot_harness.tournament.scoreboard import Scoreboard


@dataclass(frozen=True)
class Member:
    """A member is a user together with their team's submissions."""

    user: User
    submissions: list[Submission]
    """Oldest first."""

    @property
    def bots(self) -> list[Submission]:
        return [each for each in self.submissions if each.state is SubmissionStatus.ACTIVE]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.user.name,
            "team": self.user.team_name,
            "revoked": self.user.token_hash is None,
            "submissions": len(self.submissions),
            "bots": [
                {"name": bot.name, "version": bot.version, "hash": bot.hash, "received_at": bot.received_at}
                for bot in self.bots
            ],
        }


def list_members(database: Database) -> list[Member]:
    by_team: defaultdict[int | None, list[Submission]] = defaultdict(list)
    for submission in all_submissions(database):
        by_team[submission.team].append(submission)
    return [Member(user, by_team[user.team]) for user in all_users(database)]


def write_member_results(database: Database, path: Path, board: Scoreboard) -> None:
    """Write a final's results as CSV, with a row for each user and each bot of their team.

    A user with no bot, or whose bot was left out, gets a row without figures.
    """
    results = board.results()
    standings, rank_of = {bot.name: bot for bot in results.standings}, ranks(results)
    entered = {(each.name, each.hash) for each in board.settings.entrants}
    columns = ["user", "bot", "version", "rank", "elo", "elo95", "wins", "draws", "losses", "faults", "team"]
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # the BOM tells a spreadsheet the encoding
        table = csv.DictWriter(file, columns, lineterminator="\n")
        table.writeheader()
        for member in list_members(database):
            played = [
                each for each in member.submissions if each.version and (each.name, each.hash) in entered
            ]
            person = {"user": guard(member.user.name), "team": guard(member.user.team_name)}
            bots = {each.name: each for each in (*member.bots, *played)}
            for version in bots.values():
                row: dict[str, object] = {"bot": guard(version.name), "version": version.version}
                if version.name in standings:
                    bot = standings[version.name]
                    row |= {"rank": rank_of[bot.name], "elo": bot.elo and round(bot.elo, 1)}
                    row["elo95"] = bot.elo95 and round(bot.elo95, 1)
                    row |= {"wins": bot.wins, "draws": bot.draws, "losses": bot.losses}
                    row["faults"] = sum(bot.faults.values())
                table.writerow(person | row)
            if not bots:
                table.writerow(person)


def members_view(members: list[Member]) -> RenderableType:
    if not members:
        return Text("Nobody has been invited yet. `handfoot league invite` does that.")
    table = plain_table()
    has_teams = any(member.user.name != member.user.team_name for member in members)
    for heading in ("User", *["Team"] * has_teams, "Token", "Bots"):
        table.add_column(heading, overflow="fold")
    add_figures(table, "Sent")
    table.add_column("Latest")
    for member in members:
        latest = [f"{show_time(each.received_at)}, {each.state}" for each in member.submissions[-1:]]
        table.add_row(
            Text(member.user.name, style="bold"),
            *[Text(member.user.team_name)] * has_teams,
            "valid" if member.user.token_hash else Text("revoked", style="red"),
            ", ".join(bot.label for bot in member.bots),
            f"{len(member.submissions):,}",
            *latest,
        )
    with_bots = sum(bool(member.bots) for member in members)
    return Group(
        table, Text(f"Users with a bot on the ladder: {with_bots:,} of {len(members):,}.", style="dim")
    )
