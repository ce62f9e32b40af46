"""Convert between the values of parameters and points of the unit cube, where the optimiser searches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from handfoot_bot.internal import Param, ParamValue

_LEAD_OF_THE_DEFAULT: Final = 0.1
"""How far the starting choice is ahead of the others. It is small, so that all choices are tried at once."""


def options_of(param: Param) -> tuple[ParamValue, ...]:
    """Return the values of a choice or a boolean. A number with a range has none."""
    return param.choices or ((False, True) if isinstance(param.default, bool) else ())


def is_tunable(param: Param) -> bool:
    """Return whether the parameter has a range or choices, with more than one value in them."""
    return len(options_of(param)) > 1 or (
        param.min is not None and param.max is not None and param.min < param.max
    )


@dataclass(frozen=True)
class SearchSpace:
    """Gives one coordinate to each number, and one to each option of a choice, where the highest wins."""

    params: Sequence[Param]

    def encode(self, values: Mapping[str, ParamValue]) -> list[float]:
        return [x for param in self.params for x in _coordinates(param, values[param.name])]

    def decode(self, point: Sequence[float]) -> dict[str, ParamValue]:
        coordinates = iter(point)
        return {param.name: _value(param, coordinates) for param in self.params}


def _bounds(param: Param) -> tuple[float, float]:
    """Return the ends of a number's range. Integers get half a step more, so that each has an equal share."""
    assert param.min is not None and param.max is not None
    half_step = 0.5 if isinstance(param.default, int) else 0
    return param.min - half_step, param.max + half_step


def _coordinates(param: Param, value: ParamValue) -> list[float]:
    if options := options_of(param):
        return [0.5 + _LEAD_OF_THE_DEFAULT * (option == value) for option in options]
    low, high = _bounds(param)
    return [(float(value) - low) / (high - low)]


def _value(param: Param, coordinates: Iterator[float]) -> ParamValue:
    if options := options_of(param):
        weights = [next(coordinates) for _ in options]
        return param.parse(options[weights.index(max(weights))])
    assert param.min is not None and param.max is not None
    low, high = _bounds(param)
    number = low + next(coordinates) * (high - low)
    # A float keeps three digits of its range. More would be noise, and would make the result hard to read.
    digits = 0 if isinstance(param.default, int) else 2 - int(f"{high - low:e}".partition("e")[2])
    if round(number, digits) == round(float(param.default), digits):
        return param.default
    return param.parse(min(max(round(number, digits) + 0.0, param.min), param.max))
