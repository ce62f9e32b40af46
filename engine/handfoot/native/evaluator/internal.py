"""This module exports what reviews and luck adjustment need. It is not public, and may change."""

from ._luck import game_luck
from ._networks import PLAYER_WEIGHTS, weights_version
from ._pricing import price
from ._reach import out_of_reach
from ._values import position_value

__all__ = ["PLAYER_WEIGHTS", "game_luck", "out_of_reach", "position_value", "price", "weights_version"]
