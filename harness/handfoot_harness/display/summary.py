"""A run's report in the terminal."""

import shlex
from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from handfoot_harness.display.results import UNKNOWN, results_view
from handfoot_harness.display.text import printable
from handfoot_harness.report.summary import Clocks, FaultKind, RunSummary
from handfoot_harness.tournament.rules_files import rules_name

_TRACEBACK_LINES = 4


def print_summary(console: Console, summary: RunSummary) -> None:
    settings, folder = summary.settings, printable(shlex.quote(str(summary.folder)))
    heading = f"{summary.results.games:,} games" + ("" if summary.finished else " so far")
    details = f" · {rules_name(settings.rules)} · {settings.time} s · seed {printable(settings.seed)}"
    console.print(Text.assemble((heading, "bold"), (details, "dim")), "", sep="\n", soft_wrap=True)
    if summary.results.games and summary.clocks:
        console.print(clocks_table(summary.clocks), "")
    console.print(results_view(summary.results))
    # Unwrapped, so that a path or a command can be copied.
    for kind in summary.faults:
        console.print("", *fault_lines(kind, folder), sep="\n", soft_wrap=True)
    console.print(Text(f"\nThe games are in {folder}", "dim"), soft_wrap=True)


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


def clocks_table(by_bot: dict[str, Clocks]) -> RenderableType:
    table = Table(box=None, pad_edge=False)
    table.add_column("Answer time", overflow="fold")
    for heading in ("Median", "99%", "Longest", "CPU", "Memory"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, clocks in by_bot.items():
        times = [duration(clocks.quantile(share)) for share in (0.5, 0.99, 1)]
        table.add_row(name, *times, f"{clocks.cpu_seconds:,.1f} s", f"{clocks.peak_memory / 2**20:,.0f} MiB")
    return table


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    return f"{seconds:,.2f} s" if seconds >= 1 else f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"
