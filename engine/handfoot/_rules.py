"""This module defines the settings of a game, and the presets."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Final, Literal

from ._cards import POINTS, Cards
from ._quote import quote

SETTINGS: Final[Mapping[str, range | tuple[object, ...]]] = {
    "players": (2, 4),
    "decks": range(2, 11),
    "hand_size": range(5, 21),
    "rounds": range(1, 21),
    "out_bonus": range(10_001),
    "out_clean": range(6),
    "out_dirty": range(6),
    "thresholds": range(15, 301),  # for each number in the list
    "take_cards": range(21),
    "upcard": (True, False),
    "red_threes": ("place", "lay", "dead"),
    "red_three_points": range(1001),
    "black_three_points": range(1001),
    "wilds": ("fewer", "half"),
    "final_discard": (True, False),
    "asking": (True, False),
    "clean_bonus": range(10_001),
    "dirty_bonus": range(10_001),
}
"""The values that each setting allows."""

BASIC_SETTINGS: Final = tuple(SETTINGS)[:7]
"""The settings that every record gives. The others are the house rules."""

_MAX_THRESHOLDS: Final = 20
_SMALLEST_STOCK: Final = 20


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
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
    thresholds: tuple[int, ...] | list[int] = ()
    """Both teams' threshold in each round, kept as a tuple. If it is empty, a team's total decides."""
    take_cards: int = 0
    """The most cards that `take` takes, the top one included. 0 means the whole pile."""
    upcard: bool = False
    """Whether a card from the stock starts the pile."""
    red_threes: Literal["place", "lay", "dead"] = "place"
    """Red threes are placed on clean canastas, laid at once and replaced, or only discarded."""
    red_three_points: int = 100
    black_three_points: int = 5
    wilds: Literal["fewer", "half"] = "fewer"
    """A meld has fewer wilds than naturals, or at most half as many."""
    final_discard: bool = False
    """Whether a player can go out only by discarding."""
    asking: bool = True
    clean_bonus: int = 500
    dirty_bonus: int = 300

    def __post_init__(self) -> None:
        for key in SETTINGS:
            if key != "thresholds":
                _check(key, getattr(self, key))
        object.__setattr__(self, "thresholds", _checked_thresholds(self.thresholds))
        if self.stock_size < _SMALLEST_STOCK:
            raise ValueError(
                f"the deal must leave {_SMALLEST_STOCK} cards or more, but {self.players} players with "
                f"hand_size {self.hand_size} need {54 * self.decks - self.stock_size} of {54 * self.decks}: "
                "add a deck or lower hand_size"
            )

    @property
    def stock_size(self) -> int:
        """Return the number of cards left after the deal. An upcard is one of them."""
        return 54 * self.decks - 2 * self.players * self.hand_size

    def threshold(self, round: int, total: int) -> int:
        """Return the points needed to open in this round (from 0) by a team with this total."""
        if self.thresholds:
            return self.thresholds[min(round, len(self.thresholds) - 1)]
        return 60 if total < 2500 else 90 if total < 5000 else 120 if total < 7500 else 150

    def points(self, cards: Iterable[str]) -> int:
        """Return what these cards cost if they are left in a hand."""
        held = Cards(cards)
        red, black = self.red_three_points - POINTS["R"], self.black_three_points - POINTS["B"]
        return held.points + red * held["R"] + black * held["B"]

    @classmethod
    def from_json(cls, settings: object) -> Rules:
        """Read settings. Missing ones come from the preset that the key `preset` names, or from `partners`.

        An unknown key or a wrong value raises `ValueError`.
        """
        if not isinstance(settings, Mapping):
            raise ValueError(f"the settings must be an object, not {quote(settings)}")
        keys = ("preset", *SETTINGS)
        read: dict[str, Any] = {}
        for written, value in settings.items():
            key = written.strip().lower() if isinstance(written, str) else ""
            if key not in keys:
                advice = _did_you_mean(key, keys) or f"the settings are {', '.join(keys)}"
                raise ValueError(f"unknown setting {quote(written)}: {advice}")
            if key in read:
                raise ValueError(f"{key} is given twice")
            read[key] = value.strip().lower() if isinstance(value, str) else value
        preset = read.pop("preset", "partners")
        _check("preset", preset)
        return replace(PRESETS[preset], **read)

    def to_json(self) -> dict[str, Any]:
        """Return the seven basic settings, and each house rule that differs from `partners`."""
        return {key: getattr(self, key) for key in BASIC_SETTINGS} | house_rules(self)

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{key}={value!r}' for key, value in self.to_json().items())})"


_HOUSE_DEFAULTS: Final = {each.name: each.default for each in fields(Rules)[len(BASIC_SETTINGS) :]}


def house_rules(rules: Rules) -> dict[str, Any]:
    """Return the house rules that differ from `partners`, as JSON data."""
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, usual in _HOUSE_DEFAULTS.items()
        if (value := getattr(rules, key)) != usual
    }


def allowed_text(key: str) -> str:
    """Say in words which values a setting allows, as they are written in a rules file."""
    allowed = _allowed(key)
    if isinstance(allowed, range):
        span = f"from {allowed[0]} to {allowed[-1]:,}"
        if key == "thresholds":
            return f"a list of up to {_MAX_THRESHOLDS} whole numbers {span}, such as [50, 90, 120, 150]"
        return f"a whole number {span}"
    *others, last = (f'"{each}"' if isinstance(each, str) else str(each).lower() for each in allowed)
    return f"{', '.join(others)} or {last}"


def _allowed(key: str) -> range | tuple[object, ...]:
    return tuple(PRESETS) if key == "preset" else SETTINGS[key]


def _check(key: str, value: object) -> None:
    allowed = _allowed(key)
    if type(value) is type(allowed[0]) and value in allowed:
        return
    advice = None
    if isinstance(value, str):
        is_word = isinstance(allowed[0], str)
        advice = _did_you_mean(value, list(map(str, allowed))) if is_word else "write it without quotes"
    fault = f"{key} must be {allowed_text(key)}, not {quote(value)}"
    raise ValueError(f"{fault}: {advice}" if advice else fault)


def _checked_thresholds(numbers: object) -> tuple[int, ...]:
    if not isinstance(numbers, list | tuple):
        raise ValueError(f"thresholds must be {allowed_text('thresholds')}, not {quote(numbers)}")
    if len(numbers) > _MAX_THRESHOLDS:
        raise ValueError(f"thresholds must be {allowed_text('thresholds')}, not {len(numbers)} numbers")
    for number in numbers:
        _check("thresholds", number)
    return tuple(numbers)


def _did_you_mean(word: str, choices: Collection[str]) -> str | None:
    import difflib  # slow to import, and only needed here

    near = difflib.get_close_matches(word[:40].lower(), choices, n=1, cutoff=0.55)
    return f"did you mean {near[0]!r}?" if near else None


PARTNERS: Final = Rules()
DUEL: Final = Rules(players=2, decks=3)
FAMILY: Final = Rules(
    decks=5,
    hand_size=11,
    rounds=4,
    out_clean=1,
    out_dirty=1,
    thresholds=(50, 90, 120, 150),
    take_cards=7,
    upcard=True,
    red_threes="lay",
    final_discard=True,
    asking=False,
)
FAMILY_DUEL: Final = replace(FAMILY, players=2, decks=3)
PRESETS: Final = {"partners": PARTNERS, "duel": DUEL, "family": FAMILY, "family-duel": FAMILY_DUEL}
