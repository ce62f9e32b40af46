"""What a process prints, kept within a limit."""

from typing import Final

from handfoot_harness.printing import printable

HALF_LIMIT: Final = 32 * 1024


class Output:
    """Keeps the start and the end. The middle of a flood is dropped, and counted."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        self._kept += data
        if (excess := len(self._kept) - 2 * HALF_LIMIT) > 0:
            del self._kept[HALF_LIMIT : HALF_LIMIT + excess]
            self._dropped += excess

    def take(self) -> str:
        if self._dropped:
            self._kept[HALF_LIMIT:HALF_LIMIT] = f"\n[{self._dropped:,} bytes left out]\n".encode()
        text = printable(self._kept.decode(errors="replace"))
        self._kept.clear()
        self._dropped = 0
        return text


def last_lines(text: str, count: int = 15, width: int = 300) -> str:
    lines = text.rstrip().splitlines()[-count:]
    return "\n".join(line if len(line) <= width else line[: width - 1] + "…" for line in lines)
