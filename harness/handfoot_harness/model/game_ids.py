"""Convert between a game's name and the one number that identifies it in URLs and feeds.

A league numbers the games of its ladder, of each final, of its milestones and of each challenge separately,
each from 1. People always see those numbers. Only the id combines them.
"""

from dataclasses import dataclass
from typing import Final, Self

_FINAL_BASE: Final = 10**9
_MILESTONE_BASE: Final = 10**15
_CHALLENGE_BASE: Final = 2 * 10**15
_IDS_PER_CHALLENGE: Final = 10**4


@dataclass(frozen=True, slots=True)
class GameId:
    """This identifies a game of a run or a ladder, of a final, a milestone or a challenge."""

    number: int
    """The game's number in its record and in the bots' logs."""
    final: int = 0
    is_milestone: bool = False
    challenge: int = 0

    @classmethod
    def from_int(cls, id: int) -> Self:
        if id >= _CHALLENGE_BASE + _IDS_PER_CHALLENGE:
            challenge, number = divmod(id - _CHALLENGE_BASE, _IDS_PER_CHALLENGE)
            return cls(number, challenge=challenge)
        if id >= _MILESTONE_BASE:
            return cls(id - _MILESTONE_BASE, is_milestone=True)
        return cls(id % _FINAL_BASE, final=id // _FINAL_BASE)

    def __int__(self) -> int:
        if self.challenge:
            return _CHALLENGE_BASE + self.challenge * _IDS_PER_CHALLENGE + self.number
        return self.is_milestone * _MILESTONE_BASE + self.final * _FINAL_BASE + self.number

    def __str__(self) -> str:
        """Return what follows the word "game": `9`, or as in `9 of final 1`."""
        if self.challenge:
            return f"{self.number} of challenge {self.challenge}"
        if self.is_milestone:
            return f"{self.number} of the milestones"
        return f"{self.number} of final {self.final}" if self.final else str(self.number)


def game_name(id: int) -> str:
    """Return what follows the word "game" for the game with this id."""
    return str(GameId.from_int(id))
