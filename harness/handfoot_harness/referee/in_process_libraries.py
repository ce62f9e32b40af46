"""Give each in-process bot its own global state in the libraries that bots commonly set up.

Sharing this state would cause no fault, so playing the game again could not correct it. `BotContext` does
the same for `random`.
"""

import logging
import sys
from typing import Any, ClassVar


class LibraryState:
    """Holds one copy's loggers with their handlers, and its state of the functions in `numpy.random`."""

    _in_use: ClassVar["LibraryState | None"] = None

    def __init__(self) -> None:
        self._loggers = logging.Manager(logging.RootLogger(logging.WARNING))
        self._numpy_random: Any = None

    def use(self) -> None:
        """Put this state in place, until another is used."""
        before, LibraryState._in_use = LibraryState._in_use, self
        if before is self:
            return
        logging.root = logging.Logger.root = self._loggers.root
        logging.Logger.manager = self._loggers
        if before and (numpy_random := sys.modules.get("numpy.random")):
            before._numpy_random = numpy_random.get_state()  # noqa: SLF001
            if self._numpy_random:
                numpy_random.set_state(self._numpy_random)
