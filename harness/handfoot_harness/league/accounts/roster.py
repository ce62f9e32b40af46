"""Read a class list: a name on each line, or a table from a spreadsheet or a learning platform.

Whatever is guessed or skipped goes into the roster's notes, for the organiser to check.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from handfoot_files.tables import Row
from handfoot_files.text import decode, read_bytes
from handfoot_harness.errors import UsageError, as_usage_error
from handfoot_harness.league.accounts.names import check_team_name, check_user_name
from handfoot_harness.league.accounts.roster_layout import (
    EMAIL_ADDRESS,
    Layout,
    LayoutError,
    find_layout,
    fold_heading,
    is_comment,
)

MAX_USERS: Final = 10_000
_SIZE_LIMIT: Final = 4 * 2**20
_SKIPPED_LINES_SHOWN: Final = 20
_SUMMARIES: Final = ("total", "totals", "grandtotal", "average", "overallaverage", "summe", "gesamt")
_NO_TEAM: Final = ("na", "nan", "null", "none", "noteam", "tbd", "tba", "unassigned", "solo", "individual")
"""As `fold_heading` gives them. People who have one of these must not end up sharing their bots and logs."""


@dataclass(frozen=True, slots=True)
class Invitee:
    name: str
    email: str = ""
    """Handed back beside the token, for a mail merge. The league does not keep it."""
    team: str = ""


@dataclass(frozen=True)
class Roster:
    invitees: list[Invitee]
    notes: list[str]
    """Sentences that tell the organiser how the file was read, and which lines were skipped."""


@as_usage_error()
def read_roster(
    path: str, *, columns: Sequence[str] = (), has_header: bool = True, encoding: str | None = None
) -> Roster:
    """Read every user, or raise `UsageError`. `columns` are the headings or numbers of the name's parts."""
    text = decode(read_bytes(path, _SIZE_LIMIT), path, is_table=True, encoding=encoding)
    try:
        layout = find_layout(text, path, columns, has_header)
    except LayoutError as error:
        raise UsageError(f"{path} {error} Nobody was invited.") from None
    if len(layout.body) > MAX_USERS:
        raise UsageError(f"{path} has more than the limit of {MAX_USERS:,} users. Split it.")
    rows, skipped = _separate_users(layout)
    if not rows:
        raise UsageError(f"{path} names nobody. Write one user on each line.")
    notes = []
    if layout.header:
        headings = " and ".join(repr(layout.header.cell(index)[:60]) for index in layout.name_columns)
        notes.append(f"Line {layout.header.line} is the header. Names are from {headings} (see --column).")
        if (team_column := layout.team_column()) is not None:
            notes.append(f"Teams are from {layout.header.cell(team_column)[:60]!r}.")
        for index, heading in enumerate(layout.headings):
            if index != team_column and ("team" in heading or "group" in heading):
                notes.append(
                    f"{layout.header.cell(index)[:60]!r} is ignored. For teams, use the heading 'team'."
                )
    elif has_header:
        notes.append(f"No header was found, so the first user is {rows[0].quoted} (see --column).")
    notes += [f"Skipped line {row.line}, {row.quoted}: {why}." for row, why in skipped[:_SKIPPED_LINES_SHOWN]]
    if rest := skipped[_SKIPPED_LINES_SHOWN:]:
        notes.append(f"Skipped {len(rest):,} more, up to line {rest[-1][0].line}.")
    return Roster(_invitees(path, rows, layout), notes)


def _separate_users(layout: Layout) -> tuple[list[Row], list[tuple[Row, str]]]:
    """Return the rows that are users, and each other row with the reason why it is not."""
    users: list[Row] = []
    skipped = [(row, "it is above the header") for row in layout.above_header]
    headings = layout.headings
    # Canvas puts rows about the assignments before the students, and only students have an ID.
    is_canvas = "id" in headings and any(each.startswith("sis") for each in headings)
    for row in layout.body:
        # Brightspace puts # before each id and user name, and alone in the last column.
        if "orgdefinedid" in headings or (row.filled > 1 and row.cells[-1] == "#"):
            row = Row(row.line, [cell.removeprefix("#") for cell in row.cells])
        if is_comment(row):
            skipped.append((row, "it starts with #"))
        elif layout.header and row.cells == layout.header.cells:
            skipped.append((row, "it repeats the header"))
        elif "Points Possible" in row.cells or (is_canvas and not (users or row.cell(headings.index("id")))):
            skipped.append((row, "it describes the assignments"))
        elif is_canvas and {"Student, Test", "Test Student"}.intersection(row.cells):
            skipped.append((row, "it is Canvas's test student"))
        elif (
            layout.width > 1 and row.line == layout.body[-1].line and fold_heading(row.cells[0]) in _SUMMARIES
        ):
            skipped.append((row, "it sums up the table"))
        else:
            users.append(row)
    return users, skipped


def _invitees(path: str, rows: Sequence[Row], layout: Layout) -> list[Invitee]:
    seen: dict[str, tuple[int, Invitee]] = {}
    email_column, team_column = layout.email_column(), layout.team_column()
    for row in rows:
        try:
            invitee = _invitee(row, layout, email_column, team_column)
        except UsageError as error:
            raise UsageError(f"{path}, line {row.line}: {error} Nobody was invited.") from None
        first, _ = seen.setdefault(invitee.name.casefold(), (row.line, invitee))
        if first != row.line:
            raise UsageError(
                f"{path}, lines {first} and {row.line}: both are {invitee.name!r}. Remove one or, if they "
                "are two people, give them different names or choose another --column. Nobody was invited."
            )
    return [invitee for _, invitee in seen.values()]


def _invitee(row: Row, layout: Layout, email_column: int | None, team_column: int | None) -> Invitee:
    if any(row.cells[layout.width :]):
        raise UsageError(
            "it has more values than there are headings. Start the file with a header such as user,email, "
            "and put quotes round a name with a comma."
        )
    name = " ".join(map(row.cell, layout.name_columns)).strip()
    email = "" if email_column is None else row.cell(email_column)
    if email and not EMAIL_ADDRESS.fullmatch(email):
        raise UsageError(f"{email[:80]!r} is not an email address. Fix it, or leave the cell empty.")
    if EMAIL_ADDRESS.fullmatch(name):  # owners' names are public, so an address is not shown whole
        name, email = name.partition("@")[0].replace("+", "-"), email or name
    if not name:
        raise UsageError(
            "the user's name is missing. Fill it in, remove the row, or choose another --column."
        )
    return Invitee(check_user_name(name), email, "" if team_column is None else _team(row.cell(team_column)))


def _team(cell: str) -> str:
    if fold_heading(cell) in _NO_TEAM:
        raise UsageError(f"{cell!r} looks like no team. Leave the cell empty, or give the team another name.")
    # pandas writes 7 as 7.0 when a column has gaps, and that would move people to a new team.
    return cell and check_team_name(re.sub(r"^(\d+)\.0+$", r"\1", cell))
