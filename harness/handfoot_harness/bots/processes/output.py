"""Collect what a process prints, up to a size limit."""

from typing import Final

from handfoot_harness.printing import printable

HALF_LIMIT: Final = 32 * 1024


class Output:
    """Keeps the start and the end of a process's output. It drops the middle if there is too much."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        self._kept += data
        if (excess := len(self._kept) - 2 * HALF_LIMIT) > 0:
            del self._kept[HALF_LIMIT : HALF_LIMIT + excess]
            self._dropped += excess

    def take(self) -> str:
        """Return the output as text that is safe to print, and forget it."""
        if self._dropped:
            self._kept[HALF_LIMIT:HALF_LIMIT] = f"\n[{self._dropped:,} bytes left out]\n".encode()
        text = printable(self._kept.decode(errors="replace"))
        self._kept.clear()
        self._dropped = 0
        return text


def last_lines(text: str, count: int = 15, width: int = 300) -> str:
    """Return the last lines of a text, each shortened to `width`."""
    lines = text.rstrip().splitlines()[-count:]
    return "\n".join(line if len(line) <= width else line[: width - 1] + "…" for line in lines)
