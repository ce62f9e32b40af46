"""This module names the policies that are built into the core."""

import ctypes
from typing import Final, Literal, TypeAlias, get_args

from .._quote import quote
from .evaluator._networks import PLAYER_WEIGHTS, network

Policy: TypeAlias = Literal["random", "greedy", "quick", "expert"]

_NAMES: Final = get_args(Policy)  # in the order of the HF_POLICY_ values, then HF_OPPONENT_EXPERT


def policy_number(policy: object, argument: str = "policy") -> int:
    if not isinstance(policy, str) or policy not in _NAMES:
        raise ValueError(f"{argument} must be 'random', 'greedy', 'quick' or 'expert', not {quote(policy)}")
    return _NAMES.index(policy)


def evaluator_for(policy: Policy | None) -> ctypes.Array[ctypes.c_char] | None:
    """Return the `hf_evaluator` that a policy needs, if any. This raises `EvaluatorOffError` if it is off."""
    return network(PLAYER_WEIGHTS) if policy == "expert" else None
