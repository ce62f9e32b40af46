"""Play matches, tournaments and tunings, and read stored games. docs/commands.md describes how.

The names in `__all__` are public. Every module inside this package is private, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handfoot_harness.api import (
        RunResults,
        TuningResults,
        play_match,
        play_tournament,
        read_results,
        read_tuning,
        resume,
        resume_tuning,
        tune,
    )
    from handfoot_harness.errors import HandfootError
    from handfoot_harness.evaluation.values import evaluate
    from handfoot_harness.frames.stored_games import position
    from handfoot_harness.reviews.runner import review
else:
    # Import each name on first use. Every command imports this file, and `--help` must be quick.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = {
            "HandfootError": "errors",
            "evaluate": "evaluation.values",
            "position": "frames.stored_games",
            "review": "reviews.runner",
        }
        module = modules.get(name, "api")
        return getattr(import_module(f"{__name__}.{module}"), name)


__all__ = [
    "HandfootError",
    "RunResults",
    "TuningResults",
    "evaluate",
    "play_match",
    "play_tournament",
    "position",
    "read_results",
    "read_tuning",
    "resume",
    "resume_tuning",
    "review",
    "tune",
]
