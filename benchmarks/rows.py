"""One line of a benchmark's output."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        digits = 0 if self.value >= 1000 else 1 if self.value >= 10 else 2
        line = f"{self.what:<52}{self.value:>10,.{digits}f} {self.unit}"
        if self.at_least is not None:
            return f"{line}  (at least {self.at_least:g}: {_verdict(self.value >= self.at_least)})"
        if self.at_most is not None:
            return f"{line}  (at most {self.at_most:g}: {_verdict(self.value <= self.at_most)})"
        return line


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"
