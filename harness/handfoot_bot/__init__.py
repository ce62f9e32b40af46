"""The Python bot kit: derive from `Bot`, write `act`, and call `run`."""

from handfoot import Bot, KnownCards

from ._params import param
from ._run import load, run

__all__ = ["Bot", "KnownCards", "load", "param", "run"]
