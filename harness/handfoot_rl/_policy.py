"""This module turns a policy function into a bot."""

from collections.abc import Callable
from typing import SupportsIndex

from handfoot import Action, Bot, View

from ._encoding import Observation, decode, encode


def bot_from_policy(policy: Callable[[Observation], SupportsIndex]) -> type[Bot]:
    """Return a `Bot` class that calls `policy` with the observation that an environment would give it."""
    if not callable(policy):
        raise TypeError(f"policy must be a function that takes an observation, not {type(policy).__name__}")

    class PolicyBot(Bot):
        def act(self, view: View) -> Action:
            return decode(policy(encode(view)))

    return PolicyBot
