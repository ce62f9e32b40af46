"""Set up the organiser's log of uploads, checks, finals and errors."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from typing import Final

from handfoot_harness.league.folder import League
from handfoot_harness.messages import send_messages_to
from handfoot_harness.printing import printable

FILE_NAME: Final = "league.log"
_FILE_LIMIT: Final = 2**20
_MAX_ENTRY_LENGTH: Final = 8000


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """Format an entry. Later lines are indented, so that a bot's output cannot look like an entry."""
        return printable(super().format(record)[:_MAX_ENTRY_LENGTH]).replace("\n", "\n    ")


def log_to_file(league: League) -> None:
    """Send the log to stderr and to league.log, which is rotated to limit its size."""
    logging.raiseExceptions = False  # a closed terminal or a full disk is no reason to stop
    file = RotatingFileHandler(league.folder / FILE_NAME, "a", _FILE_LIMIT, 1, "utf-8", delay=True)
    handlers = file, logging.StreamHandler(sys.stderr)
    for handler in handlers:
        handler.setFormatter(_Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    send_messages_to(*handlers)
