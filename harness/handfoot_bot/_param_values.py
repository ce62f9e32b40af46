"""Read and write the values of a bot's parameters: as `BOT:name=value`, and as a file in the bot's copy."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Final

from ._params import (
    MAX_PARAMS,
    MAX_TEXT_LENGTH,
    Param,
    ParamError,
    ParamValue,
    is_param_name,
    is_param_value,
    read_values,
    value_text,
)

VALUES_FILE: Final = "handfoot-params.json"
"""A bot's copy keeps its values in this file. So they move with the copy, and count in its hash."""
VALUES_SYNTAX: Final = "To set parameters, write BOT:name=value,name=value."
_MAX_FILE_BYTES: Final = 2**16


def split_values(written: str) -> tuple[str, dict[str, ParamValue]]:
    """Split `BOT:name=value,name=value` into the BOT and its values. A path that exists is never split."""
    bot, colon, ending = written.rpartition(":")
    if not colon or "=" not in ending or os.path.exists(os.path.expanduser(written)):
        return written, {}
    values: dict[str, ParamValue] = {}
    for item in ending.split(","):
        name, equals, text = (part.strip() for part in item.partition("="))
        if not (equals and is_param_name(name) and is_param_value(text)):
            raise ParamError(
                f"{item!r:.80} does not set a parameter. Write BOT:name=value,name=value, with at most "
                f"{MAX_TEXT_LENGTH} characters in each name and value."
            )
        if name in values:
            raise ParamError(f"{name} is set twice. Keep one of the two values.")
        values[name] = _guess_type(text)
    if len(values) > MAX_PARAMS:
        raise ParamError(f"A bot can have at most {MAX_PARAMS} parameters.")
    return bot, values


def values_text(values: Mapping[str, ParamValue]) -> str:
    """Return values as they are written after the colon of `BOT:name=value,name=value`."""
    return ",".join(f"{name}={value_text(value)}" for name, value in values.items())


def read_stored_values(folder: Path) -> dict[str, ParamValue]:
    """Return the values that are stored in a bot's folder. Most bots have none."""
    if (folder / VALUES_FILE).is_dir():
        raise ParamError(f"the name {VALUES_FILE} is reserved for a file of values. Rename that folder.")
    if not (folder / VALUES_FILE).is_file():
        return {}
    with (folder / VALUES_FILE).open("rb") as file:
        return read_values(file.read(_MAX_FILE_BYTES), VALUES_FILE)


def store_values(folder: Path, values: Mapping[str, ParamValue]) -> None:
    """Add values to those that are stored in a bot's folder."""
    merged = {**read_stored_values(folder), **values}
    (folder / VALUES_FILE).unlink(missing_ok=True)  # it may be a link to another copy's file
    (folder / VALUES_FILE).write_bytes(json.dumps(merged, sort_keys=True).encode() + b"\n")


def variable_text(values: Mapping[str, ParamValue], in_manifest: Mapping[str, Param]) -> str | None:
    """Return what a bot finds in HANDFOOT_PARAMS: its values, and the defaults from its bot.toml."""
    typed = {name: each.parse(values.get(name, each.default)) for name, each in in_manifest.items()}
    return json.dumps({**values, **typed}) if values or typed else None


def _guess_type(text: str) -> ParamValue:
    """Return a number or a boolean if it is written back as exactly this text, and otherwise the text."""
    with suppress(ValueError):
        value: ParamValue = json.loads(text)
        if is_param_value(value) and value_text(value) == text:
            return value
    return text
