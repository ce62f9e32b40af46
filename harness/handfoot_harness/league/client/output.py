"""Format a league's answers for a member's terminal."""

from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from handfoot_harness.league.deadline import describe_deadline, show_time
from handfoot_harness.live.feed import Leaderboard
from handfoot_harness.live.feed_codec import optional, read_leaderboard
from handfoot_harness.printing import printable, quantity
from handfoot_harness.report.formatting import rating, table_notes, unsigned
from handfoot_harness.terminal.results import add_figures, plain_table
from handfoot_protocol.v1 import league_pb2 as pb


def standings_json(answer: pb.GetStandingsResponse) -> dict[str, Any]:
    board = read_leaderboard(answer.leaderboard)
    return board.results.to_json() | {
        "standings": [row.to_json() for row in board.rows],
        "league": answer.league_name,
        "deadline": optional(answer, "deadline"),
        "finals": [
            {"number": final.number, "seed_hash": final.seed_hash, "seed": optional(final, "seed")}
            for final in answer.finals
        ],
    }


def standings_view(answer: pb.GetStandingsResponse) -> RenderableType:
    board = read_leaderboard(answer.leaderboard)
    notes = table_notes(board.results)
    if any(row.provisional for row in board.rows):
        notes.append("? Provisional: it needs more games.")
    notes.append(describe_deadline(optional(answer, "deadline")))
    for final in answer.finals[-2:]:
        if final.HasField("seed"):
            notes.append(
                f"Final {final.number} is over; the pages have its report. Its seed was {final.seed}"
            )
        else:
            notes.append(f"The SHA-256 hash of the seed of final {final.number}:\n{final.seed_hash}")
    return Group(
        Text.assemble(
            (printable(answer.league_name), "bold"), (f" · {quantity(board.games, 'game')}\n", "dim")
        ),
        _table(board),
        Text(printable("\n".join(["", *notes])), style="dim"),
    )


def _table(board: Leaderboard) -> RenderableType:
    table, results = plain_table(), board.results
    add_figures(table, "#")
    table.add_column("Bot", overflow="fold")
    table.add_column("Owner", overflow="fold")
    add_figures(table, "Elo", "±95%", "Games", "Score", "Faults")
    for rank, row in enumerate(board.rows, start=1):
        bot, faults = row.standing, sum(row.standing.faults.values())
        table.add_row(
            Text(str(rank), style="dim"),
            Text.assemble((printable(bot.name), "bold"), (f" v{row.version}", "dim")),
            Text(printable(row.owner or "")),
            rating(bot, results) + ("?" if row.provisional and bot.elo is not None else " "),
            "fixed" if bot.name == board.anchor else unsigned(bot.elo95),
            f"{bot.games:,}",
            f"{(bot.wins + bot.draws / 2) / bot.games:.0%}" if bot.games else "",
            Text(f"{faults:,}", style="red" if faults else "dim"),
        )
    return table


def logs_text(answer: pb.GetLogsResponse) -> str:
    """Format a bot's logs. The most useful part comes last, so that it stays on the screen."""
    parts = [_heading("What it printed, latest last"), answer.output.rstrip() or "Nothing."]
    for each in answer.submissions:
        sent = each.submission
        state = pb.SubmissionState.Name(sent.state).removeprefix("SUBMISSION_STATE_").lower()
        version = f"version {sent.version}, " if sent.version else ""
        parts.append(_heading(f"Submission {sent.id}, {show_time(sent.received_at)}: {version}{state}"))
        parts.append(each.log.rstrip() or "No log.")
    parts.append(_heading("Its latest faults"))
    faults = [f"Game {one.game}, version {one.version}: {one.reason}: {one.detail}" for one in answer.faults]
    return printable("\n".join([*parts, *(faults or ["None."])]).lstrip())


def _heading(text: str) -> str:
    return f"\n##### {text} #####"
