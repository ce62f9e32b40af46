"""This package is the engine in C, for search and training. docs/native.md describes it.

Importing it loads a compiled library. It needs no other package.
"""

from ._policies import Policy
from ._rollouts import RolloutResult, rollouts
from ._round import Round

__all__ = ["Policy", "RolloutResult", "Round", "rollouts"]
