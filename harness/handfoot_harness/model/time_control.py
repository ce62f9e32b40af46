"""Define how much time a seat has to think."""

from dataclasses import dataclass
from typing import Final, Self

from handfoot_harness.errors import UsageError

LONGEST_SECONDS: Final = 1_000_000


@dataclass(frozen=True, slots=True)
class TimeControl:
    """Holds, in seconds, each seat's `bank` for a game, its `increment` per turn, and a limit per answer."""

    bank: float = 20.0
    increment: float = 0.1
    move: float | None = None

    def __post_init__(self) -> None:
        in_range = 0 <= self.bank <= LONGEST_SECONDS and 0 <= self.increment <= LONGEST_SECONDS
        if not (in_range and self.bank + self.increment > 0):
            raise UsageError(
                f"--time needs seconds from 0 to {LONGEST_SECONDS:,}, not both 0, as in 20+0.1; got {self}."
            )
        if self.move is not None:
            check_seconds("--move-time", self.move)

    @classmethod
    def parse(cls, text: str, move: float | None = None) -> Self:
        """Read `BANK+INC`, or `BANK` alone."""
        bank, plus, increment = text.partition("+")
        try:
            return cls(float(bank), float(increment) if plus else 0.0, move)
        except ValueError:
            raise UsageError(
                f"--time needs BANK+INC in seconds, as in --time 20+0.1; got {text!r}."
            ) from None

    def __str__(self) -> str:
        return f"{self.bank:g}+{self.increment:g}"


def check_seconds(flag: str, seconds: float) -> None:
    if not 0 < seconds <= LONGEST_SECONDS:
        raise UsageError(f"{flag} needs seconds above 0 and up to {LONGEST_SECONDS:,}; got {seconds:g}.")
