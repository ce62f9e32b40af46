"""Convert between a game's name and the one number that identifies it in URLs and feeds.

A league numbers the games of its ladder, of each final and of its milestones separately, each from 1.
People always see those numbers. Only the id combines them.
"""

from dataclasses import dataclass
from typing import Final, Self

_FINAL_BASE: Final = 10**9
_MILESTONE_BASE: Final = 10**15


@dataclass(frozen=True, slots=True)
class GameId:
    """This identifies a game of a run or a ladder, of a final, or of a milestone."""

    number: int
    """The game's number in its record and in the bots' logs."""
    final: int = 0
    is_milestone: bool = False

    @classmethod
    def from_int(cls, id: int) -> Self:
        if id >= _MILESTONE_BASE:
            return cls(id - _MILESTONE_BASE, is_milestone=True)
        return cls(id % _FINAL_BASE, final=id // _FINAL_BASE)

    def __int__(self) -> int:
        return self.is_milestone * _MILESTONE_BASE + self.final * _FINAL_BASE + self.number

    def __str__(self) -> str:
        """Return what follows the word "game": `9`, `9 of final 1` or `9 of the milestones`."""
        if self.is_milestone:
            return f"{self.number} of the milestones"
        return f"{self.number} of final {self.final}" if self.final else str(self.number)


def game_name(id: int) -> str:
    """Return what follows the word "game" for the game with this id."""
    return str(GameId.from_int(id))
