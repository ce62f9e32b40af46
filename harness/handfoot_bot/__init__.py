"""The Python bot kit: derive from `Bot`, write `act`, and call `run`."""

from os import PathLike

from handfoot import Bot

from ._params import param
from ._run import run

__all__ = ["Bot", "load", "param", "run"]


def load(path: str | PathLike[str]) -> type[Bot]:
    """Return the class that a bot passes to `run`, for tests and `play_game`.

    `path` is a Python file, a bot's folder or a sample's name, and may end in `:name=value` to set
    parameters. As in a match, the bot runs in its own folder, and has its own modules. Raise `ValueError` if
    it is not a Python bot, or a value is not allowed.
    """
    from ._load import bind_class, load_copy  # a bot in a match starts sooner without them

    return bind_class(load_copy(path))
