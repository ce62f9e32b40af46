"""Recognise a roster's header, and find the columns that hold names, teams and email addresses."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from handfoot_files.tables import Row, find_table

EMAIL_ADDRESS: Final = re.compile(r"\w[\w.+'-]*@[\w.-]+\.\w+")
_SPREADSHEET_ERROR: Final = re.compile(r"#N/A|#NV|#[\w/]+[!?]")

# Headings as `fold_heading` gives them. Of those that name a user, the earlier is preferred.
_NAMES: Final = (
    *("user", "username", "login", "loginid", "userid"),
    *("name", "fullname", "student", "studentname", "member"),
    *("users", "usernames", "names", "students", "members"),
)
_FIRST_NAMES: Final = ("firstname", "givenname", "forename", "first", "vorname", "prénom", "nombre")
_LAST_NAMES: Final = (
    *("lastname", "surname", "familyname", "last"),
    *("nachname", "nomdefamille", "apellido", "apellidos"),
)
_LAST_NAMES_BESIDE_FIRST: Final = {"vorname": "name", "prénom": "nom"}
_EMAILS: Final = (
    *("email", "emailaddress", "mail", "emails"),
    *("emailadresse", "adressedecourriel", "courriel", "direccióndecorreo", "correo"),
)
_TEAMS: Final = ("team", "teamname", "teams", "équipe", "equipo")
_KNOWN: Final = frozenset((*_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *_EMAILS))


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A roster's rows, and which of their columns to read."""

    body: Sequence[Row]
    name_columns: tuple[int, ...]
    header: Row | None = None
    above_header: Sequence[Row] = ()
    width: int = 1

    @property
    def headings(self) -> list[str]:
        return [fold_heading(cell) for cell in self.header.cells] if self.header else []

    def team_column(self) -> int | None:
        return _find(self.headings, _TEAMS)

    def email_column(self) -> int | None:
        """Return the column with a known heading, or else the only one that holds nothing but addresses."""
        if (known := _find(self.headings, _EMAILS)) is not None:
            return known
        candidates = [
            index
            for index in range(min(self.width, 200))
            if (cells := [row.cell(index) for row in self.body if row.cell(index)])
            and all(map(EMAIL_ADDRESS.fullmatch, cells))
        ]
        return candidates[0] if len(candidates) == 1 else None


class LayoutError(Exception):
    """The roster's layout is unclear. The message continues a sentence that starts with the file's name."""


def fold_heading(heading: str) -> str:
    """Remove a heading's case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading)).casefold()


def is_comment(row: Row) -> bool:
    """Return whether the row starts with `#`, other than as a heading, a numbering (`#12`) or `#N/A`."""
    is_value = re.fullmatch(r"#\s*\d*", row.cells[0]) or _SPREADSHEET_ERROR.fullmatch(row.cells[0])
    return row.cells[0].startswith("#") and not (is_value and row.filled > 1)


def find_layout(text: str, name: str, columns: Sequence[str], has_header: bool) -> Layout:
    """Work out the layout. `columns` are the headings or numbers that the organiser gave for the names."""
    found = find_table(text, name, lambda row: has_header and _name_columns(row, columns))
    rows = list(found.rows())
    if header := found.header:
        place = rows.index(header)
        layout = Layout(
            body=rows[place + 1 :],
            name_columns=_name_columns(header, columns),
            header=header,
            above_header=[row for row in rows[:place] if not is_comment(row)],
            width=len(header.cells),
        )
        if not columns:
            _refuse_a_doubtful_header(layout)
        return layout
    table = [row for row in rows if not is_comment(row)]
    if not table:
        return Layout(body=rows, name_columns=(0,))
    first, width = table[0], max(len(row.cells) for row in table)
    if not columns:
        if first.filled > 1:
            raise LayoutError(
                f"has several columns, and line {first.line}, {first.quoted}, is not a header that handfoot "
                "knows. Choose the column of names with --column HEADING; repeat it to join first and last "
                "names. If there is no header, use --no-header --column NUMBER. Put quotes round a name "
                "with a comma."
            )
        return Layout(body=rows, name_columns=(0,))
    if not all(re.fullmatch(r"[0-9]{1,4}", each) and 1 <= int(each) <= width for each in columns):
        raise LayoutError(
            f"has no column {' and '.join(repr(each[:60]) for each in columns)}. Line {first.line} is "
            f"{first.quoted}. Give --column a heading from the header, or a number from 1 to {width}."
        )
    indexes = tuple(int(each) - 1 for each in columns)
    if has_header:
        return Layout(body=rows[rows.index(first) + 1 :], name_columns=indexes, header=first, width=width)
    return Layout(body=rows, name_columns=indexes, width=width)


def _name_columns(row: Row, columns: Sequence[str]) -> tuple[int, ...]:
    """Return the columns that hold the names if this row is a header, and otherwise none."""
    headings = [fold_heading(cell) for cell in row.cells]
    if is_comment(row) and not _KNOWN.intersection(headings[1:]):
        return ()
    return _chosen_columns(headings, columns) if columns else _known_columns(headings)


def _chosen_columns(headings: list[str], columns: Sequence[str]) -> tuple[int, ...]:
    wanted = [fold_heading(each) for each in columns]
    are_headings = all(each and not each.isdigit() and each in headings for each in wanted)
    return tuple(map(headings.index, wanted)) if are_headings else ()


def _known_columns(headings: list[str]) -> tuple[int, ...]:
    name, first, last, email = (
        _find(headings, each) for each in (_NAMES, _FIRST_NAMES, _LAST_NAMES, _EMAILS)
    )
    # In GitHub Classroom, only the identifier is always filled in and stays the same between exports.
    if {"identifier", "githubusername"} <= set(headings):
        return (headings.index("identifier"),)
    if first is not None and last is None:
        last = _find(headings, [_LAST_NAMES_BESIDE_FIRST.get(headings[first], "lastname")])
    if name is not None and name != last:
        return (name,)
    if first is not None and last is not None:
        return first, last
    return () if email is None else (email,)


def _find(headings: list[str], wanted: Sequence[str]) -> int | None:
    return next((headings.index(heading) for heading in wanted if heading in headings), None)


def _refuse_a_doubtful_header(layout: Layout) -> None:
    """Refuse a supposed header that could be one more user, such as a person called Student."""
    header, above = layout.header, layout.above_header
    if not (header and above) or len(_KNOWN.intersection(layout.headings)) > 1:
        return
    follows_a_title = len(above) == 1 and header.line > above[0].line + 1
    if not follows_a_title and any(row.filled >= header.filled for row in above):
        heading = header.cell(layout.name_columns[0])
        raise LayoutError(
            f"is unclear: line {header.line}, {header.quoted}, could be a header or a user. If every line is "
            f"a user, add --no-header. If the lines above it are a title, add --column {heading!r}."
        )
