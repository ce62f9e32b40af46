"""The Python bot kit: derive from `Bot`, write `act`, and call `run`."""

from handfoot import Bot

from ._run import load, run

__all__ = ["Bot", "load", "run"]
