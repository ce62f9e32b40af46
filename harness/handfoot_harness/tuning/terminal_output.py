"""Show a tuning in the terminal: its progress, and its result."""

from collections.abc import Callable
from typing import Final

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from handfoot_bot.internal import value_text, values_text
from handfoot_harness.machine.commands import quote
from handfoot_harness.printing import printable, quantity
from handfoot_harness.terminal.progress import Speed, progress_bar, show_until_cancelled
from handfoot_harness.terminal.results import add_figures, plain_table, verdict_view
from handfoot_harness.tournament import logs
from handfoot_harness.tuning.html_page import FILE_NAME
from handfoot_harness.tuning.results import TuningSummary

_FAULTY_CANDIDATES_SHOWN: Final = 5


def values_table(summary: TuningSummary) -> Table:
    """Return a table of each parameter's default and its best value."""
    table = plain_table()
    table.add_column("Parameter")
    add_figures(table, "Default", "Best" if summary.is_finished else "Best so far")
    table.add_column("Allowed", style="dim")
    defaults = summary.settings.defaults
    for name, value in summary.best.items():
        best = Text(value_text(value), "bold" if value != defaults[name] else "")
        table.add_row(
            name, Text(value_text(defaults[name])), best, Text(summary.settings.params[name].describe())
        )
    return table


async def show_tuning_progress(console: Console, read: Callable[[], TuningSummary], *, animate: bool) -> None:
    """Show the progress and the best values so far, until cancelled."""
    speed = Speed()

    def describe(summary: TuningSummary) -> str:
        done, planned = len(summary.generations), summary.settings.budget.generations
        stage = f"generation {done + 1}/{planned}" if done < planned else "testing"
        return f"{stage} · {speed.describe(summary.games, summary.settings.run.games)}"

    def line() -> str:
        summary = read()
        return f"{describe(summary)} · best so far: {values_text(summary.best)}"

    def view() -> RenderableType:
        summary = read()
        return Group(
            values_table(summary),
            "",
            progress_bar(summary.games, summary.settings.run.games, describe(summary)),
        )

    await show_until_cancelled(console, view=view, line=line, each_second=line, animate=animate)


def print_tuning(console: Console, summary: TuningSummary) -> None:
    """Print the best values, what the test showed, and the BOT argument to use."""
    settings, folder = summary.settings, printable(str(summary.folder))
    against = ", ".join(settings.run.names[1:]) or "its defaults"
    details = f"  {quantity(summary.games, 'game')}, {quantity(len(summary.generations), 'generation')}"
    details += f", seed {printable(settings.run.seed)}"
    heading = Text.assemble((f"Tuning {settings.run.names[0]} against {against}", "bold"), (details, "dim"))
    console.print(heading, "", values_table(summary), "", sep="\n")
    lines = []
    if faulty := summary.faulty_candidates:
        lines.append(Text(f"{quantity(len(faulty), 'candidate')} forfeited: see {folder}/{logs.FOLDER_NAME}"))
        for bot, name in list(faulty.items())[:_FAULTY_CANDIDATES_SHOWN]:
            lines.append(Text.assemble(f"  {printable(quote(bot))}", (f"  {name}.log", "dim")))
        if (more := len(faulty) - _FAULTY_CANDIDATES_SHOWN) > 0:
            lines.append(Text(f"  and {more} more, which --json lists", "dim"))
    if (summary.folder / FILE_NAME).exists():
        lines.append(Text(f"Each parameter is plotted in {folder}/{FILE_NAME}", "dim"))
    lines += [Text(f"The games are in {folder}\n", "dim"), verdict_view(summary.verdict())]
    if summary.is_gain_shown:
        lines.append(Text(printable(f"Use: {quote(summary.bot_text(summary.best))}")))
    elif summary.is_finished and summary.games:
        lines.append(Text(printable(f"Keep the defaults: {quote(summary.bot_text({}))}")))
    console.print(*lines, sep="\n", soft_wrap=True)
