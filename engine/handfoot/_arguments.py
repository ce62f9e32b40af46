"""This module checks the types of the arguments that callers most easily get wrong."""

import operator

from ._quote import quote
from ._rules import Rules


def check_rules(rules: object) -> None:
    if not isinstance(rules, Rules):
        raise TypeError(f"rules must be a handfoot.Rules, such as handfoot.DUEL, not {quote(rules)}")


def seed_text(seed: object) -> str:
    """Return a seed as text. The number 7 gives the same cards as `--seed 7`."""
    if isinstance(seed, str):
        return seed
    if not hasattr(seed, "__index__"):
        raise TypeError(f"seed must be text or a whole number, not {quote(seed)}")
    return str(operator.index(seed))
