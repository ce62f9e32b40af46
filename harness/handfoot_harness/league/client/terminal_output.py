"""Format a league's answers for a member's terminal."""

from dataclasses import replace
from typing import Any, Final

from rich.console import Group, RenderableType
from rich.text import Text

from handfoot_files.times import show_time
from handfoot_harness.formatting.figures import rating, table_notes, unsigned
from handfoot_harness.league.submissions.deadline import describe_deadline
from handfoot_harness.live.feed import Leaderboard
from handfoot_harness.live.feed_codec import optional, read_leaderboard
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.printing import printable, quantity
from handfoot_harness.ratings import Margin, Pairing
from handfoot_harness.ratings.ranks import ranks
from handfoot_harness.terminal.results import add_figures, plain_table
from handfoot_protocol.v1 import league_pb2 as pb

_REMOTE: Final = {None: "", True: ", remote", False: ", offline"}


def standings_json(answer: pb.GetStandingsResponse) -> dict[str, Any]:
    board = read_leaderboard(answer.leaderboard)
    results = replace(board.results, pairings=tuple(map(_read_pairing, answer.pairings)))
    return results.to_json() | {
        "standings": [row.to_json() for row in board.rows],
        "league": answer.league_name,
        "announcement": answer.announcement or None,
        "deadline": optional(answer, "deadline"),
        "finals": [
            {"number": final.number, "seed_hash": final.seed_hash, "seed": optional(final, "seed")}
            for final in answer.finals
        ],
    }


def _read_pairing(message: pb.LeaguePairing) -> Pairing:
    margin = None
    if message.HasField("margin"):
        margin = Margin(message.margin, optional(message, "margin95"), message.margin_deals)
    return Pairing(
        **{name: getattr(message, name) for name in ("a", "b", "wins", "draws", "losses", "widened")},
        **{name: optional(message, name) for name in ("elo", "elo95", "los")},
        pentanomial=tuple(message.pentanomial) or None,
        margin=margin,
        forfeited_deals=message.forfeited_deals,
    )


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
        *([Text(f"{printable(answer.announcement)}\n", style="yellow")] if answer.announcement else []),
        _table(board),
        Text(printable("\n".join(["", *notes])), style="dim"),
    )


def _table(board: Leaderboard) -> RenderableType:
    table, results = plain_table(), board.results
    add_figures(table, "#")
    table.add_column("Bot", overflow="fold")
    table.add_column("Owner", overflow="fold")
    add_figures(table, "Elo", "±95%", "Games", "Score", "Faults")
    rank_of = ranks(results)
    for row in board.rows:
        bot, faults = row.standing, sum(row.standing.faults.values())
        table.add_row(
            Text(str(rank_of[bot.name]), style="dim"),
            Text.assemble((printable(bot.name), "bold"), (f" v{row.version}{_REMOTE[row.online]}", "dim")),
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
    if answer.attempts:
        parts += [_heading("Milestones"), *map(_attempt_text, answer.attempts)]
    parts.append(_heading("Its latest faults"))
    faults = [
        f"Game {GameId(one.game, one.final, one.is_milestone)}, version {one.version}: "
        f"{one.reason}: {one.detail}"
        for one in answer.faults
    ]
    return printable("\n".join([*parts, *(faults or ["None."])]).lstrip())


def _attempt_text(attempt: pb.MilestoneAttempt) -> str:
    state = pb.AttemptState.Name(attempt.state).removeprefix("ATTEMPT_STATE_").lower()
    if attempt.copy_of:
        state = f"copy. It makes the same choices as the sample bot {attempt.copy_of}"
    lines = [
        f"{attempt.milestone}, version {attempt.version}: {state}. It needs {attempt.score * 100:g}% "
        f"against {attempt.opponent} in {quantity(attempt.games, 'game')}, twice."
    ]
    for number, each in enumerate(attempt.sets, start=1):
        games = each.wins + each.draws + each.losses
        lines.append(
            f"  Set {number}: {(each.wins + each.draws / 2) / games:.1%} (95% interval {each.low:.0%} to "
            f"{each.high:.0%}) in {games:,} of {attempt.games:,} games, "
            f"with {quantity(each.faults, 'fault')}."
        )
    return "\n".join(lines)


def _heading(text: str) -> str:
    return f"\n##### {text} #####"
