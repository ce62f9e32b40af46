"""This module prints a run's report in the terminal."""

from collections.abc import Iterator

from rich.console import Console, Group, RenderableType
from rich.text import Text

from handfoot_harness.formatting.figures import duration, rating, unsigned
from handfoot_harness.machine.commands import quote
from handfoot_harness.model.rules_files import rules_name
from handfoot_harness.printing import printable, quantity
from handfoot_harness.report.play_descriptions import COLUMNS, play_figures, play_scope, reason_for_lead
from handfoot_harness.report.summary import Clocks, FaultKind, RunSummary
from handfoot_harness.report.versions import versions_note
from handfoot_harness.terminal.results import add_figures, plain_table, tables_view, verdict_view

_TRACEBACK_LINES = 4


def print_summary(console: Console, summary: RunSummary) -> None:
    settings, folder = summary.settings, printable(quote(str(summary.folder)))
    games = summary.results.games
    heading = quantity(games, "game") + ("" if summary.finished else " so far")
    seed = printable(summary.seed or "secret until the last game")
    details = f" · {rules_name(settings.rules)} · {settings.time} s · seed {seed}"
    console.print(Text.assemble((heading, "bold"), (details, "dim")), "", sep="\n", soft_wrap=True)
    console.print(tables_view(summary.results))
    # Unwrapped, so that a path or a command can be copied.
    for kind in summary.faults:
        console.print("", *fault_lines(kind, folder), sep="\n", soft_wrap=True)
    if summary.play:
        console.print("", play_table(summary))
    if games and summary.clocks:
        console.print("", clocks_table(summary.clocks))
    if bot_notes := summary.bot_notes():
        console.print("", *map(printable, bot_notes), sep="\n", soft_wrap=True)
    if summary.versions:
        console.print("", versions_table(summary))
    console.print(Text(f"\nThe games are in {folder}", "dim"), soft_wrap=True)
    if games > sum(kind.count for kind in summary.faults):
        console.print(f"To see which decisions cost the points: handfoot review {folder}", soft_wrap=True)
    if summary.results.verdict:
        console.print("", verdict_view(summary.results.verdict), sep="\n", soft_wrap=True)


def fault_lines(kind: FaultKind, folder: str) -> Iterator[Text]:
    times = "once, in" if kind.count == 1 else f"{kind.count:,} times, first in"
    yield Text.assemble(
        (f"{kind.name}: {kind.reason}", "bold red"),
        f" {times} game {kind.first_game}: {printable(kind.detail)}",
    )
    for line in kind.output.splitlines()[-_TRACEBACK_LINES:]:
        yield Text(f"  | {printable(line)}")
    yield Text(f"  log: {printable(kind.log)}", "dim")
    yield Text(f"  see it: handfoot replay {folder} --game {kind.first_game}", "dim")


def versions_table(summary: RunSummary) -> RenderableType:
    table = plain_table()
    table.add_column("Version", overflow="fold")
    add_figures(table, "Elo", "±95%", "Gain")
    table.add_column("Verdict", no_wrap=True)
    table.add_column("Added (UTC)", no_wrap=True)
    for version in summary.versions:
        table.add_row(
            Text(version.entrant.name, style="bold"),
            *(rating(version.standing, summary.results), unsigned(version.standing.elo95), version.gain_text),
            Text(version.verdict, style={"better": "green", "worse": "red"}.get(version.verdict, "")),
            Text(version.added_text, style="dim"),
        )
    return Group(table, Text(versions_note(summary.results), style="dim"))


def play_table(summary: RunSummary) -> RenderableType:
    table = plain_table()
    table.add_column("Per round", overflow="fold")
    add_figures(table, *(column.heading for column in COLUMNS))
    for name, play in summary.play.items():
        table.add_row(Text(name), *play_figures(play))
    notes = (play_scope(summary), reason_for_lead(summary))
    return Group(table, *(Text(note, style="dim") for note in notes if note))


def clocks_table(by_bot: dict[str, Clocks]) -> RenderableType:
    table = plain_table()
    table.add_column("Answer time", overflow="fold")
    add_figures(table, "Median", "99%", "Longest", "CPU", "Memory")
    for name, clocks in by_bot.items():
        times = [duration(clocks.quantile(share)) for share in (0.5, 0.99, 1)]
        table.add_row(name, *times, f"{clocks.cpu_seconds:,.1f} s", f"{clocks.peak_memory / 2**20:,.0f} MiB")
    return table
