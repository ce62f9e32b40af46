"""Starting a bot, and loading one without starting it."""

import os
import sys

from handfoot import Bot

_loading: list[type[Bot]] | None = None


def run(bot: type[Bot]) -> None:
    """Play for the referee that started this process, with one instance of `bot` for each game."""
    if not (isinstance(bot, type) and issubclass(bot, Bot)):
        raise TypeError(f"run takes a class derived from Bot, as in run(Mine), not {bot!r}")
    if _loading is not None:
        _loading.append(bot)
        return
    address, token = os.environ.get("HANDFOOT_ADDRESS"), os.environ.get("HANDFOOT_TOKEN")
    if not (address and token):
        sys.exit(
            "A bot is started by the referee, which sets HANDFOOT_ADDRESS and HANDFOOT_TOKEN.\n"
            f"  To play a match:   handfoot match {sys.argv[0]} greedy\n"
            "  To use a debugger: handfoot play attach greedy"
        )
    from ._client import play  # a bot that is only loaded has no use for gRPC

    play(bot, address, token)


def load(path: str | os.PathLike[str]) -> type[Bot]:
    """The class that a Python file, or a folder's main.py, passes to `run`. For tests and `play_game`."""
    import runpy

    global _loading
    file = os.path.abspath(os.path.join(path, "main.py") if os.path.isdir(path) else path)
    found: list[type[Bot]] = []
    outer, _loading = _loading, found
    folder = os.path.dirname(file)
    sys.path.append(folder)
    try:
        # As __main__, so that a guarded call of `run` happens too. runpy hands back a copy of the
        # globals, but the bot's functions keep the originals alive.
        runpy.run_path(file, run_name="__main__")
    finally:
        _loading = outer
        sys.path.remove(folder)
    if not found:
        raise ValueError(f"{file} does not call handfoot_bot.run")
    return found[-1]
