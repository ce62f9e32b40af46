"""This module adds a search, a binding and the native core's sources to a starter, for `new --engine`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import handfoot
from handfoot_harness.bots.samples import SAMPLES
from handfoot_harness.errors import UsageError
from handfoot_harness.starters.language import Language

_CORE_SOURCES: Final = Path(handfoot.__file__).parent / "native" / "src"
_CORE_IN_A_BOT: Final = Path("engine")


@dataclass(frozen=True)
class _Addition:
    """Text to insert into a file of the plain starter, so that no second copy of the file is kept."""

    file: str
    after: str
    text: str


_ADDITIONS: Final = {
    Language.PYTHON: (),
    Language.GO: (_Addition("bot.toml", 'needs = ["go"', ', "cc"'),),
    Language.RUST: (
        _Addition("Cargo.toml", "[build-dependencies]\n", 'cc = "1"\n'),
        _Addition("src/main.rs", "is in strategy.rs.\n\n", "mod engine;\n"),
    ),
}


def with_engine(files: Mapping[Path, bytes], language: Language) -> dict[Path, bytes]:
    """Return the files of a plain starter, changed into one that searches with the native core."""
    if language not in _ADDITIONS:
        raise UsageError(
            f"--engine has starters in python, go and rust, but not in {language}. "
            "Other languages can call the core's C functions: see docs/native.md."
        )
    changed = dict(files) | dict(_own_files(language))
    if language is not Language.PYTHON:  # the kit already has the core
        changed |= _core_sources()
    for addition in _ADDITIONS[language]:
        path, after = Path(addition.file), addition.after.encode()
        start, rest = changed[path].split(after)
        changed[path] = start + after + addition.text.encode() + rest
    return changed


def _own_files(language: Language) -> Iterator[tuple[Path, bytes]]:
    folder = SAMPLES / "engine-starters" / language
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            yield path.relative_to(folder), path.read_bytes()


def _core_sources() -> dict[Path, bytes]:
    """Return the core without the evaluator, which is no part of its C API."""
    return {
        _CORE_IN_A_BOT / path.name: path.read_bytes()
        for path in sorted(_CORE_SOURCES.glob("*.[ch]"))
        if not path.name.startswith("evaluator")
    }
