"""This module lists what the harness needs from the bot kit, beyond its public names.

It is not public Python, and may change in any release.
"""

from ._load import LoadedBot, load_copy
from ._run import print_traceback

__all__ = ["LoadedBot", "load_copy", "print_traceback"]
