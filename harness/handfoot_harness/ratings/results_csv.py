"""This module reads game results from a CSV file, as saved by any program or spreadsheet."""

import itertools
import math
import re
import unicodedata
from operator import itemgetter

from handfoot_files.csv_cells import unguard
from handfoot_files.spelling import nearest
from handfoot_files.tables import Table, find_table
from handfoot_files.text import decode, read_bytes
from handfoot_harness.errors import UsageError, as_usage_error
from handfoot_harness.messages import log
from handfoot_harness.ratings import FAULT_REASONS, Tally
from handfoot_harness.ratings.tally import PairingTally

SIZE_LIMIT = 256 * 2**20
MAX_BOTS = 2000
MAX_NAME_LENGTH = 200

_REQUIRED = ("a", "b", "score")
_OPTIONAL = ("deal", "margin", "fault", "same_deals", "a_hash", "b_hash")
_FROM_A_RUN = {"game", "swapped", "a_points", "b_points"}
_CHESS_COLUMNS = {"white": "a", "black": "b", "result": "score"}
_CHESS_SCORES = {"1-0": 2, "1/2-1/2": 1, "½-½": 1, "1/2": 1, "½": 1, "0-1": 0}
_GROUPED_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’\xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]0+)?")


class _BadRowError(Exception):
    """A row is invalid. The message says why and how to fix it, and the reader adds the line number."""


@as_usage_error()
def read_results_file(path: str, encoding: str | None = None) -> Tally:
    """Tally the games in a CSV file. The path `-` is standard input."""
    name = "standard input" if path == "-" else path
    return read_tally(
        decode(read_bytes(path, SIZE_LIMIT, name), name, is_table=True, encoding=encoding), name
    )


@as_usage_error()
def read_tally(text: str, name: object) -> Tally:
    """Tally a CSV's games. In each pairing, `a` is the bot named first in its first row."""
    table = find_table(text, name, lambda row: set(_REQUIRED) <= set(_columns(row.cells)))
    if not (header := table.header):
        raise UsageError(f"{name} {_why_no_header(table)}")
    reader = _RowReader(Tally(same_deals="same_deals" in text.casefold()))  # in any header of joined files
    for line, cells in table.raw_rows():
        try:
            if line > header.line:
                reader.add(cells)
            elif line == header.line:
                reader.read_header(cells)
        except _BadRowError as error:
            raise UsageError(f"{name}, line {line}: {error}") from None
    if not reader.tally.games:
        raise UsageError(f"{name} has a header but no games. Add one row a game, such as ada,bo,1.")
    return reader.tally


def _columns(cells: list[str]) -> tuple[str, ...]:
    """Return the names of the columns, if these cells are a header."""
    names = tuple(cell.strip().casefold() for cell in cells)
    is_chess = _CHESS_COLUMNS.keys() <= set(names) and "a" not in names
    return tuple(_CHESS_COLUMNS.get(name, name) for name in names) if is_chess else names


def _why_no_header(table: Table) -> str:
    rows = list(itertools.islice(table.rows(), 10))
    if not rows:
        return "is empty. Start it with the line a,b,score or a,b,score,deal."
    closest = max(rows, key=lambda row: (len(set(_columns(row.cells)) & set(_REQUIRED)), row.filled))
    missing = next(column for column in _REQUIRED if column not in _columns(closest.cells))
    guess = nearest(missing, closest.cells)
    advice = f"Is {guess[:60]!r} meant to be that?" if guess else "The header must name a, b and score."
    return f"has no column {missing!r}. Line {closest.line} is {closest.quoted}. {advice}"


def _check_columns(columns: tuple[str, ...]) -> None:
    for column in (*_REQUIRED, *_OPTIONAL):
        if columns.count(column) > 1:
            raise _BadRowError(f"two columns are named {column!r}. Remove or rename one.")
    # Other columns are ignored, but ignoring a misspelt `deal` would silently change every interval.
    if "deal" not in columns:
        for column in columns:
            if column in ("deals", "deal id", "deal_id") or sorted(column) == sorted("deal"):
                raise _BadRowError(f"unknown column {column!r}. Did you mean 'deal'? If not, remove it.")


class _RowReader:
    """This adds rows to a tally. Files have few distinct names and scores, so each is parsed only once."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self._names: dict[str, str] = {}
        self._bots: dict[tuple[str, str], str] = {}
        self._scores: dict[str, int] = {}
        self._pairings: dict[tuple[str, ...], tuple[PairingTally, bool]] = {}
        self._games_without_hashes: set[str] = set()

    def read_header(self, row: list[str]) -> bool:
        """Read later rows by this row's columns, if it is a header. Joined files have several."""
        columns = _columns(row)
        if not set(_REQUIRED) <= set(columns):
            return False
        _check_columns(columns)
        self._columns, self._score = columns, columns.index("score")
        self._deal, self._margin, self._fault, self._same_deals, *hashes = (
            columns.index(column) if column in columns else None for column in _OPTIONAL
        )
        self._bot_cells = itemgetter(*map(columns.index, ("a", "b")), *(() if None in hashes else hashes))
        self._game = columns.index("game") if set(columns) >= _FROM_A_RUN else None
        return True

    def add(self, row: list[str]) -> None:
        if len(row) != len(self._columns):
            if self.read_header(row):
                return
            row = self._fit(row)
        try:
            half_points = self._scores[row[self._score]]
            pairing, reverse = self._pairings[self._bot_cells(row)]
        except KeyError:
            if self.read_header(row) or not self._is_game(row):
                return
            half_points = self._scores[row[self._score]] = _half_points(row[self._score])
            pairing, reverse = self._pairings[self._bot_cells(row)] = self._find_pairing(
                *self._bot_cells(row)
            )
        if self._game is not None and not any(self._bot_cells(row)[2:]):  # a run's game without hashes
            self._refuse_a_second_run(row[self._game].strip())
        deal: str | tuple[str, ...] | None = None if self._deal is None else row[self._deal].strip() or None
        if (
            isinstance(deal, str)
            and self.tally.same_deals
            and not (self._same_deals is not None and _is_shared(row[self._same_deals]))
        ):
            deal = (pairing.a, pairing.b, deal)  # no other pairing has this deal
        margin = None if self._margin is None else _margin(row[self._margin])
        fault = None if self._fault is None else _fault(row[self._fault], half_points)
        if reverse:
            half_points, margin = 2 - half_points, margin and -margin
        pairing.add(half_points, deal, margin, fault)

    def _fit(self, row: list[str]) -> list[str]:
        """Pad or cut a row to the header's width."""
        width = len(self._columns)
        if any(cell.strip() for cell in row[width:]) and self._is_game(row):
            raise _BadRowError(
                f"{len(row)} values under {width} columns. Put quotes round a name with a comma, "
                "and write a draw as 0.5."
            )
        return (row + [""] * width)[:width]

    def _is_game(self, row: list[str]) -> bool:
        """Return false for a blank row or a comment."""
        cells = _columns(row)
        is_comment = cells[0].startswith("#") and not cells[self._score][:1].isdigit()
        return any(cells) and not is_comment

    def _refuse_a_second_run(self, game: str) -> None:
        """Refuse joined runs from 1.1.0 or before. Their files have no hashes to tell bots apart by."""
        if game in self._games_without_hashes:
            raise _BadRowError(
                f"game {game[:20]} comes twice, so these are several runs, where a name may mean different "
                "bots. Write each run again with `handfoot report DIR --csv --rows games`, which tells them "
                "apart. If each name is one bot, you can remove the column 'game' instead."
            )
        self._games_without_hashes.add(game)

    def _find_pairing(self, a: str, b: str, a_hash: str = "", b_hash: str = "") -> tuple[PairingTally, bool]:
        """Return the tally of a row's bots, and whether it is kept from the side of `b`."""
        a, b = self._bot(a, a_hash), self._bot(b, b_hash)
        if a == b:
            raise _BadRowError(f"{a!r} plays itself. Give the two sides different names, or remove the row.")
        pairing = self.tally.pairing(a, b)
        return pairing, pairing.a != a

    def _bot(self, written: str, written_hash: str) -> str:
        """Return a bot's name as it was first spelt. Case, spacing and Unicode form make no difference.

        A later bot with that name and another hash is called NAME#HASH.
        """
        name = unguard(" ".join(written.split()))
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise _BadRowError(f"columns a and b each need a name of 1 to {MAX_NAME_LENGTH} characters.")
        key, hash = unicodedata.normalize("NFKC", name).casefold(), unguard(written_hash.strip()).casefold()
        if key not in self._names:
            self._names[key] = self._bots[key, hash] = name
        elif (key, hash) not in self._bots:
            self._bots[key, hash] = other = f"{self._names[key]}#{hash[:MAX_NAME_LENGTH] or 'no-hash'}"
            log.warning(f"Different bots are called {self._names[key]}. A later one is rated as {other}.")
        if len(self._bots) > MAX_BOTS:
            raise _BadRowError(f"more than the limit of {MAX_BOTS:,} bots. Check that a and b hold names.")
        return self._bots[key, hash]


def _half_points(written: str) -> int:
    text = written.strip()
    if text in _CHESS_SCORES:
        return _CHESS_SCORES[text]
    score = _number(text)
    if score not in (0, 0.5, 1):
        raise _BadRowError(f"the score is {text[:40]!r}. Write 1 if a won, 0.5 for a draw and 0 if a lost.")
    return round(2 * score)


def _margin(written: str) -> int | None:
    text = written.strip().replace("−", "-")
    if not text:
        return None
    # Margins are whole points, so three digits after a mark can only be thousands.
    if grouped := _GROUPED_DIGITS.fullmatch(text):
        text = text.replace(grouped[1], "")
    margin = _number(text)
    if not (abs(margin) < 1e9 and margin.is_integer()):
        raise _BadRowError(
            f"the margin is {text[:40]!r}. Write the whole points of a less those of b, or nothing."
        )
    return int(margin)


def _is_shared(written: str) -> bool:
    text = written.strip().casefold()
    if text not in ("", "0", "false", "1", "true"):
        raise _BadRowError(f"same_deals is {text[:40]!r}. Write 1 if other pairings play this deal, or 0.")
    return text in ("1", "true")


def _number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _fault(written: str, half_points: int) -> str | None:
    reason = written.strip().casefold()
    if reason and reason not in FAULT_REASONS:
        raise _BadRowError(
            f"the fault is {reason[:40]!r}. Write one of {', '.join(FAULT_REASONS)}, or nothing."
        )
    if reason and half_points == 1:
        raise _BadRowError(
            "a forfeited game cannot be a draw. Give the score as 1 or 0, or remove the fault."
        )
    return reason or None
