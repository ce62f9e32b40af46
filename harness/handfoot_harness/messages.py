"""Send messages to the user through one channel: the logger `handfoot`.

Use `log.info` for progress and `log.warning` for what the user should know or fix. A command shows both on
stderr, and a league also writes them to its log. A Python program sets up the logger as it likes.
"""

import logging
from typing import Final

from handfoot_harness.printing import printable

log: Final = logging.getLogger("handfoot")


def send_messages_to(*handlers: logging.Handler) -> None:
    """Give every message to these handlers, and to no others."""
    log.handlers, log.propagate = list(handlers), False
    log.setLevel(logging.INFO)


def _escape(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(record.getMessage()), ()
    return True


log.addFilter(_escape)
