"""This package values a view's legal actions with a small network. docs/evaluator.md describes it.

A bot imports `evaluate` from here, which also works in the sandbox.
"""

from ._networks import EvaluatorOffError
from ._values import ActionValue, evaluate

__all__ = ["ActionValue", "EvaluatorOffError", "evaluate"]
