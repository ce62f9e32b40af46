"""The evaluator: a small network that values positions. docs/evaluator.md describes it.

This package serves `expert`, reviews and luck adjustment. Users call it through `handfoot_harness.evaluate`.
"""

from ._luck import game_luck
from ._networks import is_trained_for, weights_version
from ._pricing import PlanPrice, price
from ._values import ActionValue, Value, evaluate, position_value

__all__ = [
    "ActionValue",
    "PlanPrice",
    "Value",
    "evaluate",
    "game_luck",
    "is_trained_for",
    "position_value",
    "price",
    "weights_version",
]
