"""This module names the policies that are built into the core."""

from typing import Final, Literal, TypeAlias, get_args

from .._quote import quote

Policy: TypeAlias = Literal["random", "greedy", "quick"]

_NAMES: Final = get_args(Policy)  # in the order of the HF_POLICY_ values


def policy_number(policy: object, argument: str = "policy") -> int:
    if not isinstance(policy, str) or policy not in _NAMES:
        raise ValueError(f"{argument} must be 'random', 'greedy' or 'quick', not {quote(policy)}")
    return _NAMES.index(policy)
