"""Show a command's messages on stderr."""

import logging


class StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from handfoot_harness.terminal.console import open_console, remark

        remark(open_console(stderr=True), self.format(record))
