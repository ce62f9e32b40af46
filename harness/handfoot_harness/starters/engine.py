"""This module adds a search, a binding and the native core's sources to a starter, for `new --engine`."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import handfoot
from handfoot_harness.bots.sandbox.evaluator import PLAYER_WEIGHTS
from handfoot_harness.bots.sources.samples import SAMPLES
from handfoot_harness.errors import UsageError
from handfoot_harness.starters.language import Language

_CORE_SOURCES: Final = Path(handfoot.__file__).parent / "native" / "src"
_CORE_IN_A_BOT: Final = Path("engine")


@dataclass(frozen=True)
class _Edit:
    """Text to replace in a file of the plain starter, so that no second copy of the file is kept."""

    file: str
    old: str
    new: str


_PARAMETER: Final = _Edit(
    "bot.toml",
    "take_from = { default = 0, min = 0, max = 20 }",
    "candidates = { default = 1, min = 1, max = 5 }\n"
    "params.samples = { default = 200, min = 20, max = 1000 }",
)
_EDITS: Final = {
    Language.PYTHON: (),
    Language.GO: (_PARAMETER, _Edit("bot.toml", 'needs = ["go"', 'needs = ["go", "cc"')),
    Language.RUST: (
        _PARAMETER,
        _Edit("Cargo.toml", "[build-dependencies]\n", '[build-dependencies]\ncc = "1"\n'),
        _Edit("src/main.rs", "mod params;\n", "mod engine;\nmod params;\n"),
        _Edit(
            "src/main.rs",
            "    match play(",
            "    std::sync::LazyLock::force(&strategy::EVALUATOR);\n    match play(",
        ),
    ),
}


def with_engine(files: Mapping[Path, bytes], language: Language) -> dict[Path, bytes]:
    """Return the files of a plain starter, changed into one that searches with the native core."""
    if language not in _EDITS:
        raise UsageError(
            f"--engine has starters in python, go and rust, but not in {language}. "
            "Other languages can call the core's C functions: see docs/native.md."
        )
    changed = dict(files) | dict(_own_files(language))
    edits = [*_EDITS[language]]
    if language is not Language.PYTHON:  # the kit already has the core
        changed |= {_CORE_IN_A_BOT / path.name: path.read_bytes() for path in _CORE_SOURCES.glob("*.[ch]")}
        # The weights stay with handfoot, so that a league can withhold them and still accept the bot.
        checksum = zlib.crc32(PLAYER_WEIGHTS.read_bytes())
        edits.append(_Edit("engine/expert.c", "WEIGHTS_CHECKSUM = 0;", f"WEIGHTS_CHECKSUM = {checksum:#x}U;"))
    for edit in edits:
        start, rest = changed[Path(edit.file)].split(edit.old.encode())
        changed[Path(edit.file)] = start + edit.new.encode() + rest
    return changed


def _own_files(language: Language) -> Iterator[tuple[Path, bytes]]:
    folder = SAMPLES / "engine-starters" / language
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            yield path.relative_to(folder), path.read_bytes()
