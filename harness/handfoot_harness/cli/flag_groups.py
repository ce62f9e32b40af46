"""This module lets several commands share a list of flags, which is written once as a dataclass."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any


def expand_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter of `command` whose type is a dataclass by one flag for each of its fields.

    Typer sees the flags, and `command` gets them back as an instance of the dataclass. Annotate the
    fields as typer's parameters are annotated, and put the groups after a `*` in the command's signature.
    """
    groups: dict[str, tuple[type, list[str]]] = {}
    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        group = parameter.annotation
        if isinstance(group, type) and is_dataclass(group):
            flags = inspect.signature(group).parameters
            groups[parameter.name] = (group, list(flags))
            parameters += flags.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def call_with_groups(**values: Any) -> None:
        for name, (group, flags) in groups.items():
            values[name] = group(**{flag: values.pop(flag) for flag in flags})
        command(**values)

    call_with_groups.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call_with_groups.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call_with_groups
