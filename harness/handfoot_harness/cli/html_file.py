"""This module writes the page of a command's `--html FILE` flag."""

import sys
from pathlib import Path


def write_page(page: str, path: Path) -> None:
    """Write a page to a file, or to standard output if the path is `-`."""
    from handfoot_harness.machine.output_files import write_output
    from handfoot_harness.messages import log

    if str(path) == "-":
        sys.stdout.buffer.write(page.encode())
        return
    write_output(path, page.encode(), ".html", ".htm")
    log.info(f"Wrote {path}")
