"""Read files of game records. A file has one record on each line, or a single record that may be indented."""

import json
from collections.abc import Iterator
from typing import Final

from handfoot_files.text import read_json_lines
from handfoot_harness.errors import UsageError, as_usage_error

RECORD_LIMIT: Final = 16 * 2**20
"""The most characters in a record. Twenty rounds with ten decks and legal lists take a tenth of it."""


def read_records(path: str) -> Iterator[tuple[int, object]]:
    """Yield the number of each record's first line, and its JSON value. The path `-` is standard input."""
    name = "standard input" if path == "-" else path
    lines = _numbered_lines(path)
    found = False
    for number, line in lines:
        if not (text := line.strip()):
            continue
        if not found and text.startswith("["):
            raise UsageError(f"{name} is a JSON array. Write one record on each line, as `jq -c '.[]'` does.")
        if not found and not text.endswith("}") and text.startswith("{"):
            text = _with_the_rest(line, lines, name)
        found = True
        yield number, _parse(text, name, number)
    if not found:
        raise UsageError(f"{name} is empty. `handfoot export DIR` writes a run's records.")


def _numbered_lines(path: str) -> Iterator[tuple[int, str]]:
    with as_usage_error():
        yield from enumerate(read_json_lines(path, RECORD_LIMIT), start=1)


def _with_the_rest(first: str, lines: Iterator[tuple[int, str]], name: str) -> str:
    parts, size = [first], len(first)
    for _, line in lines:
        parts.append(line)
        if (size := size + len(line)) > RECORD_LIMIT:
            raise UsageError(f"{name} has a record longer than the limit of {RECORD_LIMIT // 2**20} MiB.")
    return "".join(parts).strip()


def _parse(text: str, name: str, first_line: int) -> object:
    advice = "A file holds one record on each line, or one record alone."
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise UsageError(f"{name}, {where}: not valid JSON ({error.msg}). {advice}") from None
    except (RecursionError, ValueError):
        raise UsageError(
            f"{name}, line {first_line}: too deep a nesting or too long a number. {advice}"
        ) from None


def game_number(value: object, place: int) -> int:
    """Return a record's game number, or its place in the file if it has none."""
    written = value.get("game") if isinstance(value, dict) else None
    return written if type(written) is int else place
