"""This module lists the languages that have a starter, and how their starters differ."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final


class Language(StrEnum):
    PYTHON = "python"
    GO = "go"
    NODE = "node"
    RUST = "rust"
    JAVA = "java"


@dataclass(frozen=True)
class Starter:
    """A starter is a copy of a sample bot, and this describes the one for a language."""

    sample: str
    """The sample bot that is copied."""
    strategy: str
    """The file that an author edits first."""
    ignored: tuple[str, ...]
    """The .gitignore patterns for files that builds and the README's steps create."""
    vendor: tuple[str, ...] = ()
    """The command that downloads the dependencies into the bot's folder, for a build with no network."""


STARTERS: Final = {
    Language.PYTHON: Starter("greedy", "main.py", ("__pycache__/", ".venv/", "/wheels/")),
    Language.GO: Starter(
        "greedy-go", "strategy.go", ("/bot", "/bot.exe", "/vendor/"), ("go", "mod", "vendor")
    ),
    Language.NODE: Starter("greedy-node", "strategy.js", ("node_modules/",), ("npm", "ci", "--omit=dev")),
    Language.RUST: Starter(
        "greedy-rust",
        "src/strategy.rs",
        ("/bot", "/bot.exe", "/target/", "/vendor/"),
        ("cargo", "vendor", "--quiet"),
    ),
    Language.JAVA: Starter(
        "greedy-java",
        "src/main/java/bot/Strategy.java",
        ("/target/", "/vendor/"),
        ("mvn", "--quiet", "generate-sources", "-Dinto=vendor"),
    ),
}
