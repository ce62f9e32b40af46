"""The Python bot kit: derive from `Bot`, write `act`, and call `run`."""

from handfoot import Bot

from ._params import param
from ._run import load, run

__all__ = ["Bot", "load", "param", "run"]
