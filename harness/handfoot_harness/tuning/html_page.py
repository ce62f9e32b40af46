"""Write a tuning's report as one web page, which plots each parameter against the margin."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from jinja2 import PackageLoader

from handfoot_bot.internal import Param, ParamValue, value_text
from handfoot_harness.formatting.charts import Axis
from handfoot_harness.formatting.html_templates import html_templates
from handfoot_harness.model.rules_files import rules_name
from handfoot_harness.ratings.scale import mean_with_interval
from handfoot_harness.tuning.results import TuningSummary
from handfoot_harness.tuning.space import options_of
from handfoot_harness.tuning.state import Candidate

FILE_NAME: Final = "report.html"
_GROUPS: Final = 8
"""A number's range is cut into this many groups, whose mean margins are drawn."""


class _Dot(NamedTuple):
    """Marks one candidate. Positions are percentages of the plot, and `y` is None after a forfeit."""

    x: float
    y: float | None
    label: str


class _Mean(NamedTuple):
    """Marks the mean margin of candidates with similar values, and its 95% interval."""

    x: float
    y: float
    top: float
    bottom: float


@dataclass(frozen=True)
class _Plot:
    param: Param
    dots: list[_Dot]
    means: list[_Mean]
    ticks: list[tuple[float, str]]
    default: float
    best: float


def save_page(summary: TuningSummary) -> None:
    """Write the page into the tuning's folder."""
    (summary.folder / FILE_NAME).write_text(render_tuning(summary), encoding="utf-8")


def render_tuning(summary: TuningSummary) -> str:
    candidates = [
        each for stage in summary.generations for each in stage.candidates if each.score is not None
    ]
    axis = Axis.linear([0, *(each.score or 0 for each in candidates if not each.forfeits)])
    template = html_templates(PackageLoader(__package__)).get_template("tuning.html")
    return template.render(
        summary=summary,
        rules=rules_name(summary.settings.run.rules),
        axis=axis,
        plots=[_plot(param, candidates, axis, summary) for param in summary.settings.params.values()],
        value_text=value_text,
    ).lstrip()


def _plot(param: Param, candidates: Sequence[Candidate], axis: Axis, summary: TuningSummary) -> _Plot:
    dots = []
    groups: defaultdict[float, list[tuple[float, float]]] = defaultdict(list)
    for each in candidates:
        assert each.score is not None
        value = each.values[param.name]
        x = _place(param, value)
        outcome = "forfeited" if each.forfeits else f"{each.score:+,.0f} points a game"
        dots.append(
            _Dot(
                x, None if each.forfeits else 100 - axis.place(each.score), f"{value_text(value)}: {outcome}"
            )
        )
        if not each.forfeits:
            groups[x if options_of(param) else x * _GROUPS // 100].append((x, each.score))
    return _Plot(
        param,
        dots,
        [_mean(group, axis) for _, group in sorted(groups.items()) if len(group) > 2],
        [(_place(param, value), value_text(value)) for value in _tick_values(param)],
        _place(param, summary.settings.defaults[param.name]),
        _place(param, summary.best[param.name]),
    )


def _mean(group: Sequence[tuple[float, float]], axis: Axis) -> _Mean:
    places, scores = zip(*group, strict=True)
    mean, half_width = mean_with_interval(scores)
    heights = (100 - axis.place(mean + side * (half_width or 0)) for side in (0, 1, -1))
    return _Mean(round(statistics.fmean(places), 2), *heights)


def _place(param: Param, value: ParamValue) -> float:
    if options := options_of(param):
        return round(100 * (options.index(value) + 0.5) / len(options), 2)
    assert param.min is not None and param.max is not None
    return round(6 + 88 * (float(value) - param.min) / (param.max - param.min), 2)


def _tick_values(param: Param) -> Sequence[ParamValue]:
    if options := options_of(param):
        return options
    assert param.min is not None and param.max is not None
    middle = (param.min + param.max) / 2
    return [param.min, round(middle) if isinstance(param.default, int) else float(f"{middle:.6g}"), param.max]
