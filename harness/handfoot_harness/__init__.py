"""Matches, tournaments and stored games from Python. docs/python.md describes them.

The names in `__all__` are public. Every module inside this package is private, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handfoot_harness.api import RunResults, play_match, play_tournament, read_results, resume
    from handfoot_harness.errors import HandfootError
    from handfoot_harness.replay.stored import position
else:
    # On first use, because the command passes through this file on its way to `--help`.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = {"HandfootError": "errors", "position": "replay.stored"}.get(name, "api")
        return getattr(import_module(f"{__name__}.{home}"), name)


__all__ = [
    "HandfootError",
    "RunResults",
    "play_match",
    "play_tournament",
    "position",
    "read_results",
    "resume",
]
