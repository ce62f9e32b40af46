"""The `handfoot new` command writes a starter bot."""

from pathlib import Path
from typing import Annotated

import typer

from handfoot_harness.machine.commands import quote
from handfoot_harness.starters.language import Language


def new(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder. The bot is named after it.")
    ],
    language: Annotated[
        Language, typer.Option(case_sensitive=False, help="The language to write it in.")
    ] = Language.PYTHON,
    engine: Annotated[
        bool,
        typer.Option("--engine", help="Write a bot that searches with the native core: Python, Go or Rust."),
    ] = False,
) -> None:
    """Write a working starter bot, with a README."""
    from handfoot_harness.bots.builds.toolchains import missing_program
    from handfoot_harness.bots.sources.manifest import read_manifest
    from handfoot_harness.printing import printable
    from handfoot_harness.starters.writing import write_starter

    strategy = write_starter(folder, language, engine=engine)
    manifest = read_manifest(folder)
    bot = quote(f"./{folder}" if str(folder).startswith("-") else str(folder))
    for line in (
        f"Wrote {manifest.name}, a bot in {manifest.language}.",
        f"  Its strategy:  {strategy}",
        f"  Its README:    {folder / 'README.md'}",
        f"  To play it:    handfoot match {bot} steady",
    ):
        typer.echo(printable(line))
    if missing := missing_program(manifest.needs):
        typer.echo(f"Before it can play, {missing}", err=True)
