"""Find the delimiter and the header of a CSV table, and read its rows."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Final, NamedTuple

from handfoot_files import InputError

_DELIMITERS: Final = ",;\t|"
_SEARCHED_ROWS: Final = 50
_SEARCHED_CHARACTERS: Final = 2**18


class Row(NamedTuple):
    """A row holds the cells of one line of a table, and the number of that line."""

    line: int
    cells: list[str]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def quoted(self) -> str:
        """The start of the row, for a message."""
        return repr(",".join(self.cells).rstrip(",")[:80])


@dataclass(frozen=True)
class Table:
    """A table is a file's text, with the delimiter and the header that were found in it."""

    name: object
    """What messages call the file."""
    text: str
    delimiter: str
    header: Row | None = None

    def rows(self) -> Iterator[Row]:
        """Yield every row that is not blank, including the header, without spaces around its cells."""
        rows = (Row(line, [cell.strip() for cell in cells]) for line, cells in self.raw_rows())
        return (row for row in rows if row.filled)

    def raw_rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row's line number and its cells as they are written. That is quicker than `rows`."""
        reader = csv.reader(io.StringIO(self.text), delimiter=self.delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                yield reader.line_num, cells
        except csv.Error as error:
            raise InputError(
                f"{self.name}, line {reader.line_num}: {error}. Is a quote not closed?"
            ) from None


def find_table(text: str, name: object, is_header: Callable[[Row], object]) -> Table:
    """Return the table whose header has the most columns. With no header, the most cells win."""
    text = re.sub(r"\Asep=.\n", "\n", text)  # Excel's hint, which is not a row
    starts = {delimiter: _first_rows(text, delimiter) for delimiter in _DELIMITERS}
    if headers := {
        each: header for each in starts if (header := next(filter(is_header, starts[each]), None))
    }:
        delimiter = max(headers, key=lambda each: len(headers[each].cells))
        return Table(name, text, delimiter, headers[delimiter])
    return Table(name, text, max(starts, key=lambda each: sum(len(row.cells) for row in starts[each])))


def _first_rows(text: str, delimiter: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):  # the wrong delimiter may leave a quote open
        rows.extend(
            itertools.islice(Table("", text[:_SEARCHED_CHARACTERS], delimiter).rows(), _SEARCHED_ROWS)
        )
    return rows
