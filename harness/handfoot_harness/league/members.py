"""The organiser's list of users."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from handfoot_harness.display.results import add_figures, plain_table
from handfoot_harness.league.deadline import show_time
from handfoot_harness.league.submissions import State, Submission, select
from handfoot_harness.league.users import User, all_users
from handfoot_harness.store.database import Database


@dataclass(frozen=True)
class Member:
    user: User
    submissions: list[Submission]
    """Oldest first."""

    @property
    def bots(self) -> list[Submission]:
        return [each for each in self.submissions if each.state is State.ACTIVE]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.user.name,
            "revoked": self.user.token_hash is None,
            "submissions": len(self.submissions),
            "bots": [
                {"name": bot.name, "version": bot.version, "hash": bot.hash, "received_at": bot.received_at}
                for bot in self.bots
            ],
        }


def list_members(ledger: Database) -> list[Member]:
    by_user: defaultdict[int | None, list[Submission]] = defaultdict(list)
    for submission in select(ledger):
        by_user[submission.user].append(submission)
    return [Member(user, by_user[user.id]) for user in all_users(ledger)]


def members_view(members: list[Member]) -> RenderableType:
    if not members:
        return Text("Nobody has been invited yet. `handfoot league invite` does that.")
    table = plain_table()
    for heading in ("User", "Token", "Bots"):
        table.add_column(heading, overflow="fold")
    add_figures(table, "Sent")
    table.add_column("Latest")
    for member in members:
        latest = [f"{show_time(each.received_at)}, {each.state}" for each in member.submissions[-1:]]
        table.add_row(
            Text(member.user.name, style="bold"),
            "valid" if member.user.token_hash else Text("revoked", style="red"),
            ", ".join(bot.label for bot in member.bots),
            f"{len(member.submissions):,}",
            *latest,
        )
    with_bots = sum(bool(member.bots) for member in members)
    return Group(
        table, Text(f"Users with a bot on the ladder: {with_bots:,} of {len(members):,}.", style="dim")
    )
