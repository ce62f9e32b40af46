"""This module draws results with rich, in 80 columns. Names are always `Text`, never markup."""

from collections import Counter
from collections.abc import Sequence

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from handfoot_harness.formatting.figures import (
    MAX_PAIRING_ROWS,
    adjusted_margin,
    comparison_notes,
    margin,
    percent,
    rating,
    score_difference,
    score_shares,
    table_notes,
    unsigned,
    with_interval,
)
from handfoot_harness.printing import printable
from handfoot_harness.ratings import (
    Comparison,
    Pairing,
    Results,
    SprtDecision,
    SprtState,
    Standing,
    UntilSureDecision,
    UntilSureState,
)
from handfoot_harness.ratings.ranks import ranks

MAX_TESTED_ROWS = 500

_GAUGE_WIDTH = 41


def results_view(results: Results) -> RenderableType:
    """Return the tables and, for two bots, the verdict."""
    return Group(tables_view(results), *([Text(), verdict_view(results.verdict)] if results.verdict else []))


def verdict_view(verdict: str) -> Text:
    return Text(printable(verdict), style="bold")


def tables_view(results: Results) -> RenderableType:
    parts = [standings_table(results)]
    if len(results.standings) > 2 and len(results.pairings) >= len(results.standings):
        parts.append(_CrossTable(results))
    tested = any(pairing.sprt for pairing in results.pairings)
    max_rows = max(MAX_TESTED_ROWS if tested else MAX_PAIRING_ROWS, len(results.standings))
    if results.games and len(results.pairings) <= max_rows:
        parts.append(pairings_table(results.pairings))
    elif results.games and tested:
        parts.append(_decisions(results.pairings))
    elif results.games:
        parts.append(Text(f"--json has the figures of all {len(results.pairings):,} pairings.", style="dim"))
    if results.comparisons:
        parts.append(comparisons_table(results.comparisons))
    if len(results.pairings) == 1 and (tested or results.pairings[0].until_sure):
        parts.append(evidence_view(results))
    return Group(*[item for part in parts for item in (Text(), part)][1:])


def standings_table(results: Results) -> RenderableType:
    standings = results.standings
    with_margins = any(standing.margin is not None for standing in standings)
    table = plain_table()
    table.add_column("#", justify="right", style="dim", no_wrap=True)
    table.add_column("Bot", overflow="fold")
    add_figures(table, "Elo", "±95%", "Games", "Won", "Drawn", "Lost")
    add_figures(table, *(["Margin"] if with_margins else []), "Faults")
    rank_of = ranks(results, within_groups=results.groups > 1)
    for index, standing in enumerate(standings):
        if results.groups > 1 and (index == 0 or standing.group != standings[index - 1].group):
            table.add_row(
                "", Text(f"Group {standing.group}" if standing.group else "No games", style="italic")
            )
        faults = sum(standing.faults.values())
        table.add_row(
            str(rank_of[standing.name]),
            Text(printable(standing.name), style="bold"),
            rating(standing, results),
            "fixed" if standing.name == results.anchor else unsigned(standing.elo95),
            *(f"{count:,}" for count in (standing.games, standing.wins, standing.draws, standing.losses)),
            *([margin(standing)] if with_margins else []),
            Text(f"{faults:,}", style="red" if faults else "dim"),
        )
    return Group(table, *(Text(printable(note), style="dim") for note in _notes(results)))


def _notes(results: Results) -> list[str]:
    notes = table_notes(results)
    for standing in results.standings:
        if reasons := [f"{count:,} {reason}" for reason, count in standing.faults.items() if count]:
            notes.append(f"Faults of {standing.name}: {', '.join(reasons)}.")
    return notes


class _CrossTable:
    """This draws each bot's score against each other bot, for as many of the best as fit the terminal."""

    _NAME_WIDTH = 20
    _CELL_WIDTH = 5

    def __init__(self, results: Results) -> None:
        self._standings = results.standings
        self._shares = score_shares(results)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        names = [Text(printable(standing.name)) for standing in self._standings]
        name_width = min(self._NAME_WIDTH, max((name.cell_len for name in names), default=0))
        room = options.max_width - max(name_width, len("Score %")) - 4
        shown = self._standings[: max(2, room // self._CELL_WIDTH)]
        by_name = sum(max(name.cell_len, 3) + 2 for name in names) <= room
        table = plain_table()
        table.add_column("#", justify="right", style="dim", no_wrap=True)
        table.add_column("Score %", overflow="fold", max_width=None if by_name else self._NAME_WIDTH)
        for index in range(len(shown)):
            table.add_column(names[index] if by_name else str(index + 1), justify="right", no_wrap=True)
        for index, row in enumerate(shown):
            table.add_row(str(index + 1), names[index], *(self._cell(row, column) for column in shown))
        yield table
        if len(shown) < len(names):
            yield Text(f"The first {len(shown)} of {len(names)} bots.", style="dim")

    def _cell(self, row: Standing, column: Standing) -> Text:
        share = self._shares.get((row.name, column.name))
        if share is None:
            return Text("·", style="dim")
        return Text(percent(share), style="green" if share > 0.5 else "red" if share < 0.5 else "")


def pairings_table(pairings: Sequence[Pairing]) -> Table:
    columns = {
        "W-D-L": [f"{one.wins}-{one.draws}-{one.losses}" for one in pairings],
        "Elo": [with_interval(one.elo, one.elo95) for one in pairings],
    }
    if len(pairings) > 1 and any(one.sprt for one in pairings):
        columns["LLR"] = [f"{one.sprt.llr:+.2f} {one.sprt.decision or '  '}" for one in pairings if one.sprt]
    return _table_of_pairs("Pairing", pairings, columns)


def comparisons_table(comparisons: Sequence[Comparison]) -> RenderableType:
    """Return the table that compares a gauntlet's challengers deal by deal, with its notes."""
    columns = {
        "Deals": [f"{one.deals:,}" for one in comparisons],
        "Score %": [score_difference(one) for one in comparisons],
    }
    notes = (Text(printable(note), style="dim") for note in comparison_notes(comparisons))
    return Group(_table_of_pairs("Deal by deal", comparisons, columns), *notes)


def _table_of_pairs(
    heading: str, rows: Sequence[Pairing | Comparison], columns: dict[str, list[str]]
) -> Table:
    """Return a table with each row's two bots, then `columns`, then the margins that the rows have."""
    if any(one.margin for one in rows):
        columns["Margin"] = [margin(one) for one in rows]
    if any(one.adjusted_margin for one in rows):
        columns["Luck-adjusted"] = [adjusted_margin(one) for one in rows]
    table = plain_table()
    table.add_column(heading, overflow="fold")
    add_figures(table, *columns)
    for row, *figures in zip(rows, *columns.values(), strict=True):
        table.add_row(Text.assemble(printable(row.a), (" v ", "dim"), printable(row.b)), *figures)
    return table


def _decisions(pairings: Sequence[Pairing]) -> Text:
    count = Counter(one.sprt.decision for one in pairings if one.sprt)
    return Text(
        f"SPRT: H1 in {count[SprtDecision.H1]:,} pairings, H0 in {count[SprtDecision.H0]:,}, "
        f"undecided in {count[None]:,}; --json has each."
    )


def evidence_view(results: Results) -> RenderableType:
    """Return gauges that show how near a match's stopping rule is to deciding, if it has one."""
    for pairing in results.pairings:
        if pairing.sprt:
            return _sprt_view(pairing.sprt)
        if pairing.until_sure and pairing.until_sure.decision is not UntilSureDecision.A_FORFEITED:
            return _until_sure_view(pairing, pairing.until_sure)
    return Group()


def _sprt_view(test: SprtState) -> RenderableType:
    track = ["─"] * _GAUGE_WIDTH
    track[_GAUGE_WIDTH // 2] = "┼"
    track[_place(test.llr, test.bound)] = "●"
    state = f"{test.decision} accepted" if test.decision else f"decides at ±{test.bound:.2f}"
    state = "and cannot move" if test.stalled else state
    return Group(
        Text.assemble(("SPRT", "bold"), f"  log-likelihood ratio {test.llr:+.2f}, {state}"),
        Text.assemble(
            f"H0: {test.elo0:g} Elo ├",
            ("".join(track), "green" if test.llr > 0 else "red" if test.llr < 0 else ""),
            f"┤ H1: {test.elo1:g} Elo",
        ),
    )


def _until_sure_view(pairing: Pairing, test: UntilSureState) -> RenderableType:
    leader = pairing.b if (test.margin or 0) < 0 else pairing.a
    within = "less than {:,g} points behind" if test.require == "not-worse" else "within {:,g} points"
    claims = {f"{printable(leader)} is ahead": test.ahead, within.format(test.points): test.within}
    basis = ", on luck-adjusted points" if test.adjusted else ""
    lines = [Text.assemble(("Until sure", "bold"), f"  stops when either bar is full{basis}")]
    for claim, share in claims.items():
        full = int(share * _GAUGE_WIDTH)
        lines.append(
            Text.assemble("├", ("█" * full, "cyan"), ("─" * (_GAUGE_WIDTH - full), "dim"), f"┤ {claim}")
        )
    return Group(*lines)


def _place(value: float, reach: float) -> int:
    return round((max(-1, min(1, value / reach)) + 1) / 2 * (_GAUGE_WIDTH - 1))


def plain_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))


def add_figures(table: Table, *headings: str) -> None:
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
