"""What to say when a program that a bot needs is not installed."""

import shutil
from collections.abc import Iterable
from typing import Final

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
    """Cause and cure for the first that is not on `path`. One written with a slash is the bot's own."""
    for program in programs:
        if "/" not in program and not shutil.which(program, path=path):
            own = f"it, or write ./{program} if it is one of the bot's own files"
            cure = _WHAT_TO_INSTALL.get(program, own)
            return f"it needs {program!r}, which is not on the PATH. Install {cure}."
    return None
