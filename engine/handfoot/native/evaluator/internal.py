"""This module exports what reviews and luck adjustment need. It is not public, and may change."""

from ._luck import game_luck
from ._networks import is_trained_for, weights_version
from ._pricing import price
from ._values import position_value

__all__ = ["game_luck", "is_trained_for", "position_value", "price", "weights_version"]
