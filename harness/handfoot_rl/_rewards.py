"""This module defines the two kinds of reward that the environments offer."""

from typing import Final, Literal, TypeAlias

Reward: TypeAlias = Literal["win", "points"]

POINTS_PER_REWARD: Final = 1000


def check_reward(reward: object) -> None:
    if not isinstance(reward, str) or reward not in ("win", "points"):
        raise ValueError(f"reward must be 'win' or 'points', not {reward!r}")
