"""This module writes a run's report as one HTML page, with no script and no other files."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader

from handfoot_harness.formatting.charts import Axis, comparison_axis, elo_axis, histogram, stack
from handfoot_harness.formatting.figures import (
    MAX_PAIRING_ROWS,
    adjusted_margin,
    comparison_notes,
    duration,
    percent,
    score_difference,
    score_shares,
    table_notes,
    with_interval,
)
from handfoot_harness.formatting.html_templates import html_templates
from handfoot_harness.model.rules_files import rules_name
from handfoot_harness.ratings import Pairing, Standing
from handfoot_harness.ratings.forfeits import forfeit_loss
from handfoot_harness.report import play_descriptions
from handfoot_harness.report.summary import RunSummary, summarize_run
from handfoot_harness.report.versions import versions_note

MAX_CROSS_TABLE_BOTS = 60


@dataclass(frozen=True)
class _Distribution:
    """This holds the margins of one pairing's or one bot's games, for a histogram."""

    name: str
    mean: float | None
    games: Counter[int]
    """By margin."""
    figures: Pairing | Standing

    @property
    def pairing(self) -> Pairing | None:
        return self.figures if isinstance(self.figures, Pairing) else None


def report_page(folder: Path, *, title: str | None = None) -> str:
    """Return the page for the run in `folder`."""
    return render_page(summarize_run(folder), title=title)


def render_page(summary: RunSummary, *, title: str | None = None) -> str:
    settings, standings = summary.settings, summary.results.standings
    distributions = _distributions(summary)
    points = {
        name: stack(play_descriptions.points_per_round(one, settings.rules))
        for name, one in summary.play.items()
    }
    times = {
        name: [clocks.quantile(share) or 0 for share in (0.05, 0.5, 0.99, 1)]
        for name, clocks in summary.clocks.items()
        if clocks.answers
    }
    template = _environment().get_template("report.html")
    page = template.render(
        title=title or _title(summary),
        summary=summary,
        path_notes=summary.bot_notes(),
        rules=rules_name(settings.rules),
        notes=table_notes(summary.results),
        forfeit_loss=forfeit_loss(settings.rules),
        elo_axis=elo_axis(standings),
        versions_axis=elo_axis([version.standing for version in summary.versions]),
        versions_note=versions_note(summary.results),
        crossed=standings[:MAX_CROSS_TABLE_BOTS],
        shares=score_shares(summary.results),
        distributions=distributions,
        comparison_axis=comparison_axis(summary.results.comparisons),
        margin_axis=Axis.linear([0, *(margin for one in distributions for margin in one.games)]),
        play_columns=play_descriptions.COLUMNS,
        play_scope=play_descriptions.play_scope(summary),
        reason=play_descriptions.reason_for_lead(summary),
        points=points,
        points_axis=Axis.linear(
            end for row in points.values() for one in row for end in (one.start, one.end)
        ),
        times=times,
        time_axis=Axis.decades(seconds for row in times.values() for seconds in row),
    )
    return page.lstrip()


def _title(summary: RunSummary) -> str:
    names = summary.settings.names
    if len(names) == 2:
        return " v ".join(names)
    return f"Gauntlet of {names[0]}" if summary.settings.gauntlet else f"Round robin of {len(names)} bots"


def _distributions(summary: RunSummary) -> list[_Distribution]:
    """Return the margins of each pairing or, if there are too many pairings, of each bot."""
    pairings, standings = summary.results.pairings, summary.results.standings
    if len(pairings) <= max(MAX_PAIRING_ROWS, len(standings)):
        return [
            _Distribution(
                one.a,
                one.margin.mean if one.margin else None,
                summary.margins.get((one.a, one.b), Counter()),
                one,
            )
            for one in pairings
        ]
    by_bot = {one.name: _Distribution(one.name, one.margin, Counter(), one) for one in standings}
    for (a, b), games in summary.margins.items():
        by_bot[a].games.update(games)
        by_bot[b].games.update({-margin: count for margin, count in games.items()})
    return list(by_bot.values())


def _environment() -> Environment:
    environment = html_templates(PackageLoader("handfoot_harness.report"))
    environment.globals.update(
        adjusted_margin=adjusted_margin,
        comparison_notes=comparison_notes,
        duration=duration,
        histogram=histogram,
        percent=percent,
        play_figures=play_descriptions.play_figures,
        score_difference=score_difference,
        with_interval=with_interval,
    )
    return environment
