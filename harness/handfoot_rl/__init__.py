"""For learning agents: a PettingZoo environment, and the same encoding for a bot that plays over gRPC."""

from typing import TYPE_CHECKING, Literal

from handfoot import PARTNERS, Rules

from ._encoding import FIELDS, OBSERVATION_SIZE, Observation, encode
from ._policy import bot_from_policy

if TYPE_CHECKING:
    from pettingzoo import AECEnv

__all__ = ["FIELDS", "OBSERVATION_SIZE", "Observation", "bot_from_policy", "encode", "env"]


def env(
    rules: Rules = PARTNERS,
    *,
    reward: Literal["win", "points"] = "win",
    render_mode: Literal["ansi", "human"] | None = None,
) -> "AECEnv":
    """A turn-based environment whose episodes are games.

    With `reward="win"` a game gives 1, 0 or -1. With `"points"` each round gives its margin in thousands.
    """
    try:  # a trained bot needs only the encoding, and so only NumPy
        from pettingzoo.utils import OrderEnforcingWrapper
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "The environment needs PettingZoo. Install the extra `rl`: in a checkout, pip install -e '.[rl]'",
            name=error.name,
        ) from error
    from ._environment import HandFootEnv

    return OrderEnforcingWrapper(HandFootEnv(rules, reward=reward, render_mode=render_mode))
