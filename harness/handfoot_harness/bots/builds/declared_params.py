"""Find out which parameters a bot declares, and check the values that it was given."""

import json
import os
import shutil
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import trio

from handfoot_bot.internal import (
    LIST_VARIABLE,
    VALUES_VARIABLE,
    Param,
    ParamError,
    ParamValue,
    check_names,
    check_values,
    merge_declarations,
    read_declarations,
    read_stored_values,
    store_values,
    variable_text,
)
from handfoot_harness.bots.builds.build_cache import cache_folder
from handfoot_harness.bots.builds.builder import Builder, failure_message
from handfoot_harness.bots.processes.supervisor_client import open_supervisor
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sandbox.launcher import open_sandbox_launcher
from handfoot_harness.bots.sources.bot_argument import may_use_kit
from handfoot_harness.bots.sources.copies import BotCopy, keep
from handfoot_harness.errors import BrokenBotError, UsageError
from handfoot_harness.machine.scratch import scratch_folder

_MARKER = "handfoot-params:"


def needs_listing(bot: BotCopy) -> bool:
    """Return whether the bot has values or declarations that can only be checked by running its code."""
    in_manifest = bot.manifest.params
    if not read_stored_values(bot.folder).keys() <= in_manifest.keys():
        return True
    return bool(in_manifest) and any(map(_may_call_param, bot.folder.rglob("*.py")))


def _may_call_param(file: Path) -> bool:
    code = file.read_bytes() if file.is_file() else b""
    return b"handfoot_bot" in code and b"param" in code


async def check_params(builder: Builder, bot: BotCopy, seconds: float) -> dict[str, ParamValue]:
    """Return the bot's values in their declared types. Raise `UsageError` unless each fits a parameter."""
    if needs_listing(bot):
        return check_against(bot, await find_params(builder, bot, seconds))
    return read_stored_values(bot.folder)


def check_against(bot: BotCopy, declared: Mapping[str, Param]) -> dict[str, ParamValue]:
    """Return the bot's values in their declared types, or raise `UsageError`."""
    try:
        return check_values(read_stored_values(bot.folder), declared)
    except ParamError as error:
        raise UsageError(f"{bot.name}: {error}") from None


async def find_params(
    builder: Builder, bot: BotCopy, seconds: float, expected: Iterable[str] = ()
) -> dict[str, Param]:
    """Return the parameters in the bot's bot.toml, and those that its Python code declares.

    For the latter the bot is built and runs as far as its call of `run`, in the builder's sandbox if there
    is one. If it does not get there in `seconds`, its bot.toml must declare parameters, including those in
    `expected` and those for which it has values. Otherwise the error shows its log.
    """
    in_manifest = dict(bot.manifest.params)
    if not may_use_kit(bot.folder):
        return in_manifest
    program = await builder.program(bot)
    environment = {**program.launch.environment, LIST_VARIABLE: _MARKER}
    environment.pop(VALUES_VARIABLE, None)
    if defaults := variable_text({}, in_manifest):
        environment[VALUES_VARIABLE] = defaults
    process = await builder.run_alone(replace(program.launch, environment=environment))
    try:
        with trio.move_on_after(seconds):
            await process.ended.wait()
    finally:
        process.kill()
    output = process.take_output()
    _, marker, listing = output.rpartition(_MARKER)
    try:
        in_code = read_declarations(json.loads(listing.partition("\n")[0] if marker else ""))
    except ParamError as error:
        raise UsageError(f"{bot.name}: {error}") from None
    except (ValueError, RecursionError):
        ending = process.ending or f"was still running after {seconds:g} s"
        headline = (
            f"{bot.name} cannot list its parameters: it {ending} without calling handfoot_bot.run. "
            "A bot that does not use the kit declares them under [params] in bot.toml."
        )
        failure = failure_message(headline, program.launch, output)
        if not in_manifest:
            raise BrokenBotError(failure) from None
        try:
            check_names([*read_stored_values(bot.folder), *expected], in_manifest)
        except ParamError as error:
            raise UsageError(f"{bot.name}: {error}\n{failure}") from None
        return in_manifest
    try:
        return merge_declarations(in_code, in_manifest)
    except ParamError as error:
        raise UsageError(f"{bot.name}: {error}") from None


@asynccontextmanager
async def open_builder(sandbox: SandboxLimits | None) -> AsyncIterator[Builder]:
    """Yield a builder for finding parameters before a run starts."""
    async with (
        open_supervisor() as supervisor_client,
        open_sandbox_launcher(sandbox, supervisor_client, cache_folder()) as launcher,
    ):
        yield Builder(supervisor_client, cache_folder(), launcher)


def make_variant(bot: BotCopy, name: str, values: Mapping[str, ParamValue]) -> BotCopy:
    """Return a copy of the bot with these values, beside its own copy. The files are linked if possible."""
    store = bot.folder.parent
    with scratch_folder(store) as scratch:
        staged = shutil.copytree(bot.folder, Path(scratch, "bot"), symlinks=True, copy_function=_link_or_copy)
        store_values(staged, values)
        digest = keep(staged, store)
    return replace(bot, name=name, hash=digest, folder=store / digest, warnings=())


def replace_values(bots: Sequence[BotCopy], values: Sequence[Mapping[str, ParamValue]]) -> list[BotCopy]:
    """Return copies that store the values from `check_params`, and delete the copies that they replace.

    Values that are equal but were written differently, such as 0.10 and 0.1, then give the same hash.
    """
    copies = [make_variant(bot, bot.name, own) if own else bot for bot, own in zip(bots, values, strict=True)]
    for folder in {bot.folder for bot in bots} - {copy.folder for copy in copies}:
        shutil.rmtree(folder)
    return copies


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
