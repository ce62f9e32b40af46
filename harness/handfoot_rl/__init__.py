"""This package has environments for reinforcement learning, and turns a trained policy into a bot."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from handfoot import PARTNERS, Rules

from ._encoding import FIELDS, OBSERVATION_SIZE, Observation, encode
from ._imitation import encode_games
from ._policy import bot_from_policy
from ._rewards import Reward

if TYPE_CHECKING:
    from pettingzoo import AECEnv

    from handfoot.native import Policy

    from ._vector import HandFootVectorEnv

__all__ = [
    "FIELDS",
    "OBSERVATION_SIZE",
    "Observation",
    "bot_from_policy",
    "encode",
    "encode_games",
    "env",
    "vector_env",
]


def env(
    rules: Rules = PARTNERS,
    *,
    reward: Reward = "win",
    render_mode: Literal["ansi", "human"] | None = None,
) -> "AECEnv":
    """Return a turn-based PettingZoo environment whose episodes are games.

    With `reward="win"` a game gives 1, 0 or -1. With `"points"` each round gives its margin in thousands.
    """
    with _needing("PettingZoo"):
        from pettingzoo.utils import OrderEnforcingWrapper
    from ._environment import HandFootEnv

    return OrderEnforcingWrapper(HandFootEnv(rules, reward=reward, render_mode=render_mode))


def vector_env(
    n: int,
    *,
    rules: Rules = PARTNERS,
    seed: int | None = None,
    reward: Reward = "win",
    opponent: "Policy | None" = None,
) -> "HandFootVectorEnv":
    """Return a Gymnasium vector environment that plays `n` games at once in the native core.

    Each row is for the seat to act, which `infos["seat"]` names, and a step's reward is for the team of the
    seat that acted. With an `opponent`, that built-in policy plays team 1, and the caller plays team 0.
    Without a `seed`, every environment deals its own games.
    """
    with _needing("Gymnasium"):
        from ._vector import HandFootVectorEnv

    return HandFootVectorEnv(n, rules, seed, reward, opponent)


@contextmanager
def _needing(package: str) -> Iterator[None]:
    """Explain a failed import. These imports are late because a trained bot needs only NumPy."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"The environment needs {package}. Install the extra `rl`: in a checkout, pip install -e '.[rl]'",
            name=error.name,
        ) from error
