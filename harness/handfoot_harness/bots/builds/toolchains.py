"""Explain why a program that a bot needs cannot be run, and what to install."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Final

from handfoot_harness.machine import system

_NODE: Final = "Node.js with npm, from nodejs.org (Debian: apt install nodejs npm)"
_RUST: Final = "Rust with Cargo, from rustup.rs"
_JAVA: Final = "a JDK, version 17 or later (Debian: apt install default-jdk)"
_WHAT_TO_INSTALL: Final = {
    "go": "Go, from go.dev/dl",
    "node": _NODE,
    "npm": _NODE,
    "cargo": _RUST,
    "rustc": _RUST,
    "java": _JAVA,
    "javac": _JAVA,
    "mvn": "Apache Maven (Debian: apt install maven)",
    "cc": "a C compiler (Debian: apt install build-essential)",
}


def missing_program(programs: Iterable[str], path: str | None = None) -> str | None:
    """Return a message about the first program that is not on `path`, or None if all are.

    A program that is written with a slash is one of the bot's own files, and is not checked.
    """
    for program in programs:
        if program == "cc" and not system.HAS_CC:
            continue  # Go and Cargo find their own compiler
        if not os.path.dirname(program) and not system.find_program(program, path):
            if len(words := program.split()) > 1 and system.find_program(words[0], path):
                return f"there is no program {program!r}. In a list, put one word in each pair of quotes."
            own = f"it, or write ./{program} if it is one of the bot's own files"
            advice = _WHAT_TO_INSTALL.get(program, own)
            return f"it needs {program!r}, which is not on the PATH. Install {advice}."
    return None


def unrunnable_script(path: Path) -> str | None:
    """Explain what is wrong with a script's first line, if anything. The system's own error misleads."""
    try:
        with path.open("rb") as file:
            line = file.readline(256)
    except (OSError, ValueError):
        return None
    if not line.startswith(b"#!"):
        return f"{path.name} is not a program for this machine, and has no #! line to say what runs it"
    return system.why_script_cannot_run(path, os.fsdecode(next(iter(line[2:].split()), b"")))
