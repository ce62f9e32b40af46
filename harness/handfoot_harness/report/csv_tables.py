"""This module writes a run as CSV tables. An unknown value is an empty cell."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TextIO, TypeAlias

from handfoot_files.csv_cells import guard
from handfoot_harness.evaluation.luck import rows_with_luck
from handfoot_harness.ratings import Pairing
from handfoot_harness.ratings.ranks import ranks
from handfoot_harness.report.play_statistics import PlayStatistics
from handfoot_harness.report.summary import Clocks, RunSummary, counted
from handfoot_harness.store.games import GameRow, GameStore
from handfoot_harness.tournament.scoreboard import Scoreboard

Row: TypeAlias = Mapping[str, str | float | None]

_PAIRING_COLUMNS = "a b games wins draws losses elo elo95 los margin margin95 margin_deals forfeited_deals"
_GAME_COLUMNS = "game a b score deal swapped a_points b_points margin fault a_hash b_hash"
_HASH_DIGITS = 12


def write_bots(summary: RunSummary, file: TextIO) -> None:
    rows = list(_bot_rows(summary))
    _write(file, list(rows[0]), rows)


def write_pairings(summary: RunSummary, file: TextIO) -> None:
    columns = _PAIRING_COLUMNS.split()
    if summary.results.adjusted:
        columns += ["adjusted_margin", "adjusted_margin95"]
    _write(file, columns, map(_pairing_row, summary.results.pairings))


def write_games(folder: Path, file: TextIO, *, adjust_luck: bool = False) -> None:
    """Write one row for each game, in the form that `handfoot rate` reads."""
    with GameStore.open(folder) as store:
        board = Scoreboard.read(store, adjust_luck=adjust_luck)
        games = sorted(counted(store.rows(), board), key=lambda game: game.number)
        adjust_luck = adjust_luck or board.settings.adjust_luck
        luck = dict(rows_with_luck(store)) if adjust_luck else {}
    columns = _GAME_COLUMNS.split()
    if adjust_luck:
        columns.append("adjusted_margin")
    if board.settings.same_deals:
        columns.append("same_deals")
    hashes = {entrant.name: entrant.hash[:_HASH_DIGITS] for entrant in board.settings.entrants}
    _write(file, columns, (_game_row(game, luck.get(game, 0), board, hashes) for game in games))


def _game_row(game: GameRow, luck: int, board: Scoreboard, hashes: Mapping[str, str]) -> Row:
    margin = game.outcome.scored_margin(board.settings.rules)
    return game._asdict() | {
        "game": game.number,
        "a_hash": hashes.get(game.a),
        "b_hash": hashes.get(game.b),
        "margin": margin,
        "adjusted_margin": round(margin - board.luck_weight(game.a, game.b) * luck) if luck else margin,
        "same_deals": 1,
    }


def _bot_rows(summary: RunSummary) -> Iterator[Row]:
    rank_of = ranks(summary.results)
    for standing in summary.results.standings:
        play = summary.play.get(standing.name, PlayStatistics())
        clocks = summary.clocks.get(standing.name, Clocks())
        yield {
            "name": standing.name,
            "rank": rank_of[standing.name],
            "elo": _rounded(standing.elo),
            "elo95": _rounded(standing.elo95),
            "games": standing.games,
            "wins": standing.wins,
            "draws": standing.draws,
            "losses": standing.losses,
            "margin": _rounded(standing.margin),
            **standing.faults,
            "penalized": int(standing.penalized),
            "group": standing.group,
            **{figure: _rounded(mean, 2) for figure, mean in play.means().items()},
            "median_answer_ms": _rounded(clocks.quantile(0.5), 2, scale=1000),
            "p99_answer_ms": _rounded(clocks.quantile(0.99), 2, scale=1000),
            "longest_answer_ms": _rounded(clocks.quantile(1), 2, scale=1000),
            "cpu_seconds": _rounded(clocks.cpu_seconds),
            "peak_memory_mib": _rounded(clocks.peak_memory / 2**20),
            "forfeited_deals": standing.forfeited_deals,
        }


def _pairing_row(pairing: Pairing) -> Row:
    margin, adjusted = pairing.margin, pairing.adjusted_margin
    return pairing.to_json() | {
        "games": pairing.games,
        "elo": _rounded(pairing.elo),
        "elo95": _rounded(pairing.elo95),
        "los": _rounded(pairing.los, 4),
        "margin": _rounded(margin.mean if margin else None),
        "margin95": _rounded(margin.half_width if margin else None),
        "adjusted_margin": _rounded(adjusted.mean if adjusted else None),
        "adjusted_margin95": _rounded(adjusted.half_width if adjusted else None),
    }


def _rounded(value: float | None, digits: int = 1, scale: int = 1) -> float | None:
    return None if value is None else round(value * scale, digits) + 0.0


def _write(file: TextIO, columns: list[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(file)
    writer.writerow(columns)
    for row in rows:
        values = (row[column] for column in columns)
        writer.writerow(guard(value) if isinstance(value, str) else value for value in values)
