"""Load a Python bot into this process without starting it."""

import functools
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from handfoot import Bot

from ._isolation import BotContext
from ._param_values import split_values, variable_text
from ._params import Param, ParamError, ParamValue, check_values, collect_params, merge_declarations
from ._run import collect_instead_of_running
from ._sources import BotSource, find_source

_ENTRY_POINTS = ("__init__", "act", "act_batch", "on_game_start", "on_event", "on_game_end")


@dataclass(frozen=True, slots=True)
class LoadedBot:
    """One copy of a bot, with its own modules and globals. Run all its code through `context.call`."""

    kind: type[Bot]
    context: BotContext
    params: Mapping[str, Param]
    """The parameters that its code and its bot.toml declare."""


def bind_class(loaded: LoadedBot) -> type[Bot]:
    """Return the bot's class, changed so that its `Bot` methods enter its context by themselves."""
    kind = loaded.kind
    if getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind:
        # It comes from a shared module, so others may use it too.
        kind = type(kind.__name__, (kind,), {"__module__": kind.__module__})
    for name in _ENTRY_POINTS:
        method = inspect.getattr_static(kind, name)
        if isinstance(method, classmethod | staticmethod):
            setattr(kind, name, type(method)(_bind(method.__func__, loaded.context)))
        elif inspect.isfunction(method) and method is not vars(Bot).get(name):  # those run none of its code
            setattr(kind, name, _bind(method, loaded.context))
    return kind


def load_copy(
    path: str | os.PathLike[str], values: Mapping[str, ParamValue] | None = None, *, own_random: bool = False
) -> LoadedBot:
    """Load a bot and leave its methods unwrapped, so that a caller can enter its context once per answer."""
    path, given = split_values(path) if isinstance(path, str) else (path, {})
    source = find_source(path)
    values = {**source.values, **(values or {}), **given}
    context = BotContext(
        source.folder,
        (str(source.file), *source.arguments),
        imports_from=source.folder if source.module else source.file.parent,
        shadows=not source.is_single_file,
        params=variable_text(values, source.params),
    )
    if own_random:
        context.add_own_random()
    given_modules = set(context.modules)
    with collect_instead_of_running() as found, collect_params() as declared:
        try:
            context.call(_execute, source)
        except SystemExit as stop:  # as in `sys.exit(main())`
            if stop.code or not found:
                raise ValueError(f"{source.file} exited while it was loaded: {stop.code or 0}") from stop
        except (ImportError, FileNotFoundError) as error:
            if source.has_build:
                error.add_note(
                    "A match runs this bot's build and installs its requirements.txt, but `load` does "
                    f"neither. Do that yourself in {source.folder}, with this Python."
                )
            raise
    if not found:
        raise ValueError(f"{source.file} does not call handfoot_bot.run")
    try:
        params = merge_declarations(declared, source.params)
        check_values(values, params)
    except ParamError as error:
        raise ParamError(f"{path}: {error}") from None
    imported = context.modules.keys() - given_modules
    beside = {
        name
        for name in imported
        if (source.folder / name).is_dir() or (source.folder / f"{name}.py").is_file()
    }
    if source.is_single_file and (neighbours := sorted(beside)):
        warnings.warn(
            f"{source.file} imports {neighbours[0]} from beside it. That fails in a match, which copies a "
            "single file alone. Put the bot in a folder with a bot.toml.",
            stacklevel=3,
        )
    return LoadedBot(found[-1], context, params)


def _execute(source: BotSource) -> None:
    """Run the file as `__main__`. Unlike `runpy`, this keeps the module, which `pickle` may need later."""
    main = sys.modules["__main__"]
    main.__file__ = str(source.file)
    if source.module:
        name = ".".join(source.file.relative_to(source.folder).with_suffix("").parts)
        main.__spec__, main.__package__ = find_spec(name), name.rpartition(".")[0]
    exec(compile(source.file.read_bytes(), source.file, "exec", dont_inherit=True), vars(main))


def _bind(function: Callable[..., Any], context: BotContext) -> Callable[..., Any]:
    @functools.wraps(function)
    def in_context(*args: Any, **kwargs: Any) -> Any:
        return context.call(function, *args, **kwargs)

    return in_context
