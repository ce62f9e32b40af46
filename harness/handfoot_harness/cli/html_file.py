"""This module writes the page of a command's `--html FILE` flag."""

import sys
from pathlib import Path

from handfoot_harness.errors import UsageError
from handfoot_harness.printing import printable


def write_page(page: str, path: Path) -> None:
    """Write a page to a file, or to standard output if the path is `-`."""
    if str(path) == "-":
        sys.stdout.buffer.write(page.encode())
        return
    try:
        # A mistyped name must not overwrite the run's database or a bot's source.
        if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"{path} exists, and only a file that ends in .html is replaced. Name another.")
        path.write_bytes(page.encode())
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Name another file.") from None
    print(printable(f"Wrote {path}"), file=sys.stderr)
