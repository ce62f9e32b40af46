"""This package is the `handfoot` command.

Each command imports what it needs as it runs, so that `--help` is quick.
"""

import errno
import gc
import os
import signal
import sys

from handfoot_harness.errors import HandfootError
from handfoot_harness.machine import system
from handfoot_harness.machine.resources import open_file_advice
from handfoot_harness.printing import printable

INTERRUPTED = 130


def main() -> None:
    """Run the command, and turn expected errors into a message and an exit code."""
    _prepare_process()
    try:
        from handfoot_harness.cli.app import app

        try:
            app(prog_name="handfoot")
        finally:
            gc.freeze()  # or Python would search every module for garbage as it exits
            # If Ctrl-C lands in code that `dataclasses` generates, CPython treats it as unhandled and kills
            # itself at exit, whatever the exit code. Evaluating any text clears that flag.
            eval("None")
            sys.stdout.flush()
    except HandfootError as error:
        _fail(str(error), error.exit_code)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        _end_quietly()
    except OSError as error:
        if error.errno == errno.EMFILE:
            _fail(f"Too many files are open. {open_file_advice()}", 2)
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.", 2)
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):  # typer turns a closed pipe into exit code 1
            _end_quietly()
        raise


def _prepare_process() -> None:
    """Set up the standard streams and the signal handlers that every command relies on."""
    # On a busy machine, the threads of NumPy's linear algebra wait for each other far longer than they work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports create many objects and no garbage. By default, Python looks for some after every 700 of them.
    gc.set_threshold(20_000)
    # A job may start with these streams closed. The next file to be opened would then get their number.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
            os.set_inheritable(getattr(sys, name).fileno(), True)
    system.prepare_streams()
    # A shell starts background jobs with SIGINT ignored, but a script that sends one still means it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in system.stop_signals():
        signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))


def _fail(message: str, exit_code: int) -> None:
    print(f"handfoot: {printable(message)}", file=sys.stderr)
    _drop_stdout()
    sys.exit(exit_code)


def _end_quietly() -> None:
    _drop_stdout()
    sys.exit(0)


def _drop_stdout() -> None:
    """Redirect stdout to /dev/null, so that Python's last flush at exit cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
