"""Search for the values of a sample bot's parameters that explain another bot's choices."""

import random
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, islice
from typing import Final, TypeAlias, TypeVar

from handfoot_bot.internal import Param

_Choice = TypeVar("_Choice")
Values: TypeAlias = Mapping[str, float]

_DRAWS: Final = 2000
"""A choice that this many random sets of values do not explain counts as one that no values explain."""
_PATIENCE: Final = 20_000
"""The search ends after this many steps without a gain."""


def can_fit(
    params: Sequence[Param],
    start: Values,
    choices: Sequence[_Choice],
    explains: Callable[[Values, _Choice], bool],
) -> bool:
    """Return whether values were found that explain all the choices.

    It is a seeded random search from `start`. It can miss such values, but it never reports wrong ones.
    """
    rng, values, order = random.Random(0), start, list(choices)

    def missed_by(values: Values, most: int) -> list[_Choice]:
        return list(islice((each for each in order if not explains(values, each)), most + 1))

    draws = [
        {each.name: _in_range(each, rng.uniform(*_range(each))) for each in params} for _ in range(_DRAWS)
    ]
    if not all(any(explains(draw, each) for draw in chain([start], draws)) for each in order):
        return False
    missed, steps_left = missed_by(values, len(order)), _PATIENCE
    while missed and (steps_left := steps_left - 1):
        changed = _step(params, values, rng)
        if not explains(changed, rng.choice(missed)):
            continue
        now_missed = missed_by(changed, len(missed))
        # The choices that tell values apart go first, so that most bad values are dropped quickly.
        order = list(dict.fromkeys([*now_missed, *order]))
        if len(now_missed) < len(missed):
            steps_left = _PATIENCE
        if len(now_missed) <= len(missed):
            values, missed = changed, now_missed
    return not missed


def _step(params: Sequence[Param], values: Values, rng: random.Random) -> Values:
    """Move up to three neighbouring values, as parameters that work together are declared together."""
    changed, first = dict(values), rng.randrange(len(params))
    for each in params[first : first + rng.randint(1, 3)]:
        low, high = _range(each)
        changed[each.name] = _in_range(each, rng.gauss(values[each.name], (high - low) / 100 ** rng.random()))
    return changed


def _range(param: Param) -> tuple[float, float]:
    assert param.min is not None and param.max is not None
    return param.min, param.max


def _in_range(param: Param, value: float) -> float:
    low, high = _range(param)
    value = min(max(value, low), high)
    return round(value) if isinstance(param.default, int) else value
