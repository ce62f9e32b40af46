"""The Python bot kit: derive from `Bot`, write `act`, and call `run`."""

from handfoot import Bot, KnownCards

from ._run import load, run

__all__ = ["Bot", "KnownCards", "load", "run"]
