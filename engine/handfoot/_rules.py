"""This module defines the settings of a game."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Final

from ._quote import quote

_RANGES: Final = {
    "players": range(2, 5, 2),
    "decks": range(2, 11),
    "hand_size": range(5, 21),
    "rounds": range(1, 21),
    "out_bonus": range(10_001),
    "out_clean": range(6),
    "out_dirty": range(6),
}
_SMALLEST_STOCK: Final = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """These are the settings of a game.

    The defaults are the preset `partners`. A setting out of range raises `ValueError`.
    """

    players: int = 4
    decks: int = 4
    hand_size: int = 13
    rounds: int = 3
    out_bonus: int = 100
    out_clean: int = 0
    out_dirty: int = 0

    def __post_init__(self) -> None:
        for key, allowed in _RANGES.items():
            value = getattr(self, key)
            if type(value) is not int or value not in allowed:
                span = (
                    "2 or 4" if key == "players" else f"a whole number from {allowed[0]} to {allowed[-1]:,}"
                )
                raise ValueError(f"{key} must be {span}, not {quote(value)}")
        if self.stock_size < _SMALLEST_STOCK:
            raise ValueError(
                f"the deal must leave {_SMALLEST_STOCK} cards or more, but {self.players} players with "
                f"hand_size {self.hand_size} need {54 * self.decks - self.stock_size} of {54 * self.decks}: "
                "add a deck or lower hand_size"
            )

    @property
    def stock_size(self) -> int:
        """Return the number of cards left after the deal."""
        return 54 * self.decks - 2 * self.players * self.hand_size

    @classmethod
    def from_json(cls, settings: object) -> Rules:
        """Read settings. Missing ones come from `partners`, and an unknown one raises `ValueError`."""
        if not isinstance(settings, Mapping):
            raise ValueError(f"the settings must be an object, not {quote(settings)}")
        read = {}
        for written, value in settings.items():
            key = written.strip().lower() if isinstance(written, str) else ""
            if key not in _RANGES:
                import difflib  # slow to import, and only needed here

                near = difflib.get_close_matches(key[:40], _RANGES, n=1)
                advice = f"did you mean {near[0]!r}?" if near else f"the settings are {', '.join(_RANGES)}"
                raise ValueError(f"unknown setting {quote(written)}: {advice}")
            if key in read:
                raise ValueError(f"{key} is given twice")
            read[key] = value
        return cls(**read)

    def to_json(self) -> dict[str, int]:
        return asdict(self)


PARTNERS: Final = Rules()
DUEL: Final = Rules(players=2, decks=3)
