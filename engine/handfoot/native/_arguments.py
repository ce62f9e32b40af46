"""This module checks Python values on their way into C, where a large number would silently wrap."""

import operator
from dataclasses import asdict
from functools import lru_cache
from typing import Final

from .._arguments import check_rules
from .._counts import ORDER
from .._quote import quote
from .._rules import Rules
from ._structs import RulesStruct

_CARD_NUMBERS: Final = bytes.maketrans(ORDER.encode(), bytes(range(len(ORDER))))
_RED_THREES: Final = ("place", "lay", "dead")  # in the order of the HF_RED_THREES_ values
_WILDS: Final = ("fewer", "half")  # in the order of the HF_WILDS_ values
LARGEST_INT32: Final = 2**31 - 1


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """Return `value` as an int, which may come as a NumPy integer, or raise an error that names it."""
    try:
        number = operator.index(value)  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {quote(value)}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least:,} to {most:,}, not {quote(number)}")
    return number


def seed_number(seed: object) -> int:
    """Return the lowest 64 bits of a seed, which may be any whole number."""
    try:
        return operator.index(seed) % 2**64  # type: ignore[arg-type]
    except TypeError:
        raise TypeError(f"seed must be a whole number, not {quote(seed)}") from None


def rules_struct(rules: Rules) -> RulesStruct:
    """Return the settings as the core takes them. The struct is shared, so do not change it."""
    check_rules(rules)
    return _converted(rules)


@lru_cache(maxsize=64)
def _converted(rules: Rules) -> RulesStruct:
    numbers = {
        "red_threes": _RED_THREES.index(rules.red_threes),
        "wilds": _WILDS.index(rules.wilds),
        "threshold_count": len(rules.thresholds),
    }
    return RulesStruct(**asdict(rules) | numbers)


def card_numbers(cards: str) -> bytes:
    """Return the number of each card in a text that `parse_cards` has checked."""
    return cards.encode().translate(_CARD_NUMBERS)
