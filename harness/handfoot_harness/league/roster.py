"""Reading a class list: a name on each line, or a table from a spreadsheet or a course system."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from handfoot_harness.errors import UsageError
from handfoot_harness.league.users import check_user_name
from handfoot_harness.textfiles import read_text

MOST_USERS: Final = 10_000
_SIZE_LIMIT: Final = 4 * 2**20
_DELIMITERS: Final = ",;\t|"
_HEADER_SEARCH_ROWS: Final = 20

# Headings without their case, spaces and punctuation. Of those that name a user, the earlier is preferred.
_NAMES: Final = (
    *("user", "username", "login", "loginid", "userid"),
    *("name", "fullname", "student", "studentname", "member"),
    *("users", "usernames", "names", "students", "members"),
)
_FIRST: Final = ("firstname", "givenname", "forename", "first")
_LAST: Final = ("lastname", "surname", "familyname", "last")
_EMAIL: Final = ("email", "emailaddress", "mail", "emails")
_ADDRESS: Final = re.compile(r"\w[\w.+'-]*@[\w.-]+\.\w+")

_Row = tuple[int, list[str]]


@dataclass(frozen=True, slots=True)
class Invitee:
    name: str
    email: str = ""
    """Handed back beside the token, for a mail merge. The league does not keep it."""


@dataclass(frozen=True)
class _Columns:
    name: tuple[int, ...] = (0,)
    email: int | None = None
    width: int = 1


class _BadRowError(Exception):
    """The cause and cure for one row; the reader adds the place."""


def read_roster(path: str) -> list[Invitee]:
    text = read_text(path, _SIZE_LIMIT)
    try:
        columns, rows = _find_table(text)
    except csv.Error as error:
        raise UsageError(f"{path} cannot be read as a table: {error}.") from None
    if len(rows) > MOST_USERS:
        raise UsageError(f"{path} has more than the limit of {MOST_USERS:,} users. Split it.")
    seen: dict[str, tuple[int, Invitee]] = {}
    for line, cells in rows:
        try:
            invitee = _invitee(cells, columns)
        except (_BadRowError, UsageError) as error:
            raise UsageError(f"{path}, line {line}: {error} Nobody was invited.") from None
        first, _ = seen.setdefault(invitee.name.casefold(), (line, invitee))
        if first != line:
            raise UsageError(
                f"{path}, lines {first} and {line}: both are {invitee.name!r}. Remove one or, if they are "
                "two people, give them different names. Nobody was invited."
            )
    if not seen:
        raise UsageError(f"{path} names nobody. Write one user on each line.")
    return [invitee for _, invitee in seen.values()]


def _find_table(text: str) -> tuple[_Columns, list[_Row]]:
    """The delimiter is the one under which a header shows the most columns."""
    text = re.sub(r"\Asep=.\n", "\n", text)
    tables = []
    for delimiter in _DELIMITERS:
        rows = _rows(text, delimiter)
        for index, (_, cells) in enumerate(rows[:_HEADER_SEARCH_ROWS]):
            if columns := _read_header(cells):
                body = [row for row in rows[index + 1 :] if row[1] != cells]
                tables.append((columns, body))
                break
    if tables:
        return max(tables, key=lambda table: table[0].width)
    return _Columns(), max((_rows(text, each) for each in _DELIMITERS), key=_cell_count)


def _rows(text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    return [(line, cells) for line, cells in rows if any(cells) and not _is_comment(cells)]


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and not _read_header(cells[1:])


def _cell_count(rows: Sequence[_Row]) -> int:
    return sum(len(cells) for _, cells in rows)


def _read_header(cells: Sequence[str]) -> _Columns | None:
    headings = [re.sub(r"[\W_]", "", cell).casefold() for cell in cells]

    def find(wanted: Sequence[str]) -> int | None:
        return next((headings.index(heading) for heading in wanted if heading in headings), None)

    name, first, last, email = map(find, (_NAMES, _FIRST, _LAST, _EMAIL))
    if name is not None:
        return _Columns((name,), email, len(cells))
    if first is not None and last is not None:
        return _Columns((first, last), email, len(cells))
    return None if email is None else _Columns((email,), email, len(cells))


def _invitee(cells: list[str], columns: _Columns) -> Invitee:
    if any(cells[columns.width :]):
        raise _BadRowError(
            "it has more values than there are headings. Start the file with a header such as user,email, "
            "and put quotes round a name with a comma."
        )
    cells = cells + [""] * columns.width
    name = " ".join(cells[index] for index in columns.name).strip()
    email = "" if columns.email is None else cells[columns.email]
    if email and not _ADDRESS.fullmatch(email):
        raise _BadRowError(f"{email[:80]!r} is not an email address. Mend it, or leave the cell empty.")
    if _ADDRESS.fullmatch(name):  # owners' names are public, so an address is not shown whole
        name, email = name.partition("@")[0].replace("+", "-"), email or name
    if not name:
        raise _BadRowError("the user's name is missing. Fill it in, or remove the row.")
    return Invitee(check_user_name(name), email)
