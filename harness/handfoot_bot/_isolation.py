"""Give a bot that runs inside another program its own modules, import path and working folder."""

import os
import pkgutil
import random
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, ParamSpec, TypeVar

from ._params import VALUES_VARIABLE, packages_with_params

_P = ParamSpec("_P")
_T = TypeVar("_T")

_lock = threading.RLock()
_active: "BotContext | None" = None


class BotContext:
    """The state that one copy of a bot would have in a process of its own.

    It is in place only during `call`, which adds some microseconds. Modules from outside the bot's folder,
    such as NumPy, are shared with the program unless they declare parameters. The state belongs to the whole
    process, so calls into different bots from several threads take turns.
    """

    def __init__(
        self, folder: Path, argv: Sequence[str], *, imports_from: Path, shadows: bool, params: str | None
    ) -> None:
        """Create the state of a bot in `folder`, which sees `params` in HANDFOOT_PARAMS.

        With `shadows`, the modules in `imports_from` win over installed ones of the same name.
        """
        self._params = params
        self._swaps_params = params is not None or VALUES_VARIABLE in os.environ
        self.modules: dict[str, ModuleType] = {"__main__": ModuleType("__main__")}
        self.restores_folder = True
        """A program that does not use its own working folder can clear this, which makes `call` faster."""
        self._folder = self._working_folder = str(folder)
        shared = [entry for entry in map(os.path.realpath, sys.path) if entry != str(imports_from)]
        path = [str(imports_from), *shared] if shadows else [*shared, str(imports_from)]
        # The cache of finders is separate too, because its keys may be relative paths.
        self._state: tuple[list[str], dict[str, Any], list[str]] = (path, {}, list(argv))
        # A virtual environment may lie inside the bot's folder.
        self._shared_folders = tuple(entry + os.sep for entry in shared if self._is_inside(entry))
        self._names = _own_names(imports_from, shared, shadows=shadows) | packages_with_params
        self._shared_names = set(sys.modules) - self._names

    def call(self, function: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        """Call a function with this bot's state in place."""
        if _active is self:  # without the lock, so that the bot's own threads can call its methods
            return function(*args, **kwargs)
        with _lock:
            outer = _active
            try:
                _switch_to(self)
                return function(*args, **kwargs)
            finally:
                _switch_to(outer)

    def add_own_random(self) -> None:
        """Give the bot a `random` module whose functions share no state with anybody else's."""
        if "random" in self._names:  # it has a random.py
            return
        module, generator = ModuleType("random"), random.Random()
        for name, value in vars(random).items():
            is_method = isinstance(getattr(value, "__self__", None), random.Random)
            setattr(module, name, getattr(generator, name) if is_method else value)
        self._names.add("random")
        self.modules["random"] = module

    def _enter(self) -> None:
        self._outer_folder = os.getcwd() if self.restores_folder else None
        try:  # noqa: SIM105, because `suppress` is slower
            os.chdir(self._working_folder)
        except FileNotFoundError:  # a bot that is loaded may not need its files any more
            pass
        if self._swaps_params:
            self._outer_params = _swap_params(self._params)
        self._outer_state = sys.path, sys.path_importer_cache, sys.argv
        sys.path, sys.path_importer_cache, sys.argv = self._state
        modules = sys.modules
        hidden: dict[str, ModuleType] = {}
        self._outer_modules = hidden
        for name in self._names:
            if name in modules:
                hidden[name] = modules.pop(name)
                if name != "__main__" and hasattr(hidden[name], "__path__"):
                    inner_names = [inner for inner in list(modules) if inner.startswith(f"{name}.")]
                    hidden.update({inner: modules.pop(inner) for inner in inner_names})
        modules.update(self.modules)
        self._module_count = len(modules)

    def _leave(self) -> None:
        modules = sys.modules
        if len(modules) != self._module_count:
            self._adopt(list(modules))
        self.modules = {name: modules.pop(name) for name in self.modules if name in modules}
        modules.update(self._outer_modules)
        self._state = sys.path, sys.path_importer_cache, sys.argv
        sys.path, sys.path_importer_cache, sys.argv = self._outer_state
        try:  # noqa: SIM105
            self._working_folder = os.getcwd()  # the bot may have changed it
        except FileNotFoundError:
            pass
        if self._outer_folder:
            os.chdir(self._outer_folder)
        if self._swaps_params:
            _swap_params(self._outer_params)

    def _adopt(self, names: Iterable[str]) -> None:
        """Take over the newly imported modules that are in the bot's folder, or that hold its values."""
        self._names |= packages_with_params
        for name in names:
            package = name.partition(".")[0]
            if package in self._names:
                self.modules[name] = sys.modules[name]
            elif name not in self._shared_names:
                if self._is_own(sys.modules[name]):
                    self._names.add(name)
                    self.modules[name] = sys.modules[name]
                else:
                    self._shared_names.add(name)

    def _is_own(self, module: ModuleType) -> bool:
        spec = getattr(module, "__spec__", None)
        places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
        return any(
            self._is_inside(place) and not place.startswith(self._shared_folders)
            for place in places
            if isinstance(place, str)
        )

    def _is_inside(self, path: str) -> bool:
        return path.startswith(self._folder + os.sep)


def _swap_params(text: str | None) -> str | None:
    """Set HANDFOOT_PARAMS, or unset it for None. Return what it was before."""
    before = os.environ.pop(VALUES_VARIABLE, None)
    if text is not None:
        os.environ[VALUES_VARIABLE] = text
    return before


def _switch_to(context: BotContext | None) -> None:
    global _active
    leaving, _active = _active, None
    if leaving:
        leaving._leave()
    if context:
        context._enter()
        _active = context


def _own_names(folder: Path, shared: Sequence[str], *, shadows: bool) -> set[str]:
    """Return the top-level names that the bot would import from its folder and not from elsewhere."""
    modules = {module.name for module in pkgutil.iter_modules([str(folder)])}
    namespaces = {path.name for path in folder.iterdir() if path.is_dir() and path.name.isidentifier()}

    def is_installed(name: str) -> bool:
        if name in sys.modules:  # an editable install may be on no path
            origin = getattr(sys.modules[name], "__file__", None)
            if origin and not Path(origin).resolve().is_relative_to(folder):
                return True
        spec = PathFinder.find_spec(name, shared)
        return spec is not None and spec.origin is not None

    names = {name for name in modules | namespaces if (shadows and name in modules) or not is_installed(name)}
    return (names - {*sys.builtin_module_names, "handfoot", "handfoot_bot"}) | {"__main__"}
