"""This module makes the Gymnasium spaces of one seat, which both environments use."""

from typing import Any

import numpy as np
from gymnasium import spaces

from handfoot import ACTIONS, Rules

from ._encoding import bounds


def action_space() -> spaces.Space[Any]:
    return spaces.Discrete(len(ACTIONS))


def observation_space(rules: Rules) -> spaces.Space[Any]:
    return spaces.Dict(
        observation=spaces.Box(*bounds(rules), dtype=np.float32),
        action_mask=spaces.Box(0, 1, (len(ACTIONS),), np.int8),
    )
