"""Start a bot."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from handfoot import Bot

from ._params import LIST_VARIABLE, declared_params

_loading: list[type[Bot]] | None = None

if "HANDFOOT_TOKEN" in os.environ:
    # A bot would spend a fifth of a short match on collecting the imported modules as it exits. This comes
    # before the bot's own code, so that its objects are still collected, and its files are still flushed.
    gc.freeze()


def run(bot: type[Bot]) -> None:
    """Play for the referee that started this process, with one instance of `bot` for each game."""
    if not (isinstance(bot, type) and issubclass(bot, Bot)):
        raise TypeError(f"run takes a class derived from Bot, as in run(Mine), not {bot!r}")
    if _loading is not None:
        _loading.append(bot)
        return
    if marker := os.environ.get(LIST_VARIABLE):
        import json

        tables = {name: each.to_table() for name, each in declared_params().items()}
        print(marker + json.dumps(tables), file=sys.__stdout__, flush=True)
        os._exit(0)  # the bot may have started threads, which would keep it alive
    address, token = os.environ.get("HANDFOOT_ADDRESS"), os.environ.get("HANDFOOT_TOKEN")
    if not (address and token):
        sys.exit(
            "A bot is started by the referee, which sets HANDFOOT_ADDRESS and HANDFOOT_TOKEN.\n"
            f"  To play a match:   handfoot match {sys.argv[0]} greedy\n"
            "  To use a debugger: handfoot play attach greedy"
        )
    from ._client import play  # a bot that is only loaded has no use for gRPC

    play(bot, address, token)


@contextmanager
def collect_instead_of_running() -> Iterator[list[type[Bot]]]:
    """Within this block, `run` only adds its class to the list."""
    global _loading
    outer = _loading
    _loading = []
    try:
        yield _loading
    finally:
        _loading = outer
