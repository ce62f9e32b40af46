"""Notice when a bot changes anything that its games share, such as a global variable.

The games of a batch share one process. Shared state may change a move so rarely that replaying a few games
does not show it. But a bot that never changes such state cannot mix up its games.
"""

import functools
import gc
import io
import os
import random
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from operator import is_
from types import CodeType, ModuleType
from typing import Any, Final

GUARD_VARIABLE: Final = "HANDFOOT_GUARD_BATCHES"
"""The referee sets this when it chooses batches by itself. The kit then exits at any change in a batch."""
GUARD_PREFIX: Final = "This batch cannot go on: "

_CONSTANT: Final = (str, bytes, int, float, complex, type(None), CodeType)
_PURE_CACHE: Final = type(functools.cache(len))
_ITEMS_FOR_EACH_CHECK: Final = 2000
"""Comparing this many takes 0.1 ms. A bot with more is checked less often."""
_BYTES_IN_AN_ITEM: Final = 100


class SharedState:
    """Remembers every object that the bot's own modules can reach, and the global random generators."""

    def __init__(self) -> None:
        self._modules = _own_modules()
        self._globals = [dict(vars(module)) for module in self._modules]
        self._parts = _reachable(self._modules)
        self._parts |= {f"the state of `{name}`": [each] for name, each in _global_generators()}
        self._before = {name: _Snapshot(objects) for name, objects in self._parts.items()}
        self._all = _Snapshot([each for objects in self._parts.values() for each in objects])
        self._period, self._calls = 1 + self._all.size // _ITEMS_FOR_EACH_CHECK, count()

    def is_due(self) -> bool:
        """Return whether to look for a change after this answer."""
        return next(self._calls) % self._period == 0

    def find_change(self) -> str | None:
        """Return words for something that has changed since this object was made, or None."""
        for module, before in zip(self._modules, self._globals, strict=True):
            now = vars(module)
            if len(now) != len(before) or not all(map(is_, now.values(), before.values())):
                for name in sorted(now.keys() | before.keys()):
                    if now.get(name, self) is not before.get(name, self) and not name.startswith("__"):
                        return f"`{name}`"
        if self._all.has_changed():
            return next((name for name, each in self._before.items() if each.has_changed()), None)
        return None


class _Snapshot:
    """Holds what some objects refer to, and the values of those that keep their data in C."""

    def __init__(self, objects: list[Any]) -> None:
        self._objects = objects
        self._dicts = [each for each in objects if isinstance(each, dict)]
        self._opaque = [each for each in objects if _value(each) is not None]
        self._referents, self._values = self._read()
        sizes = (getattr(each, "nbytes", None) or sys.getsizeof(each) for each in self._opaque)
        self.size = len(self._referents) + sum(sizes) // _BYTES_IN_AN_ITEM

    def has_changed(self) -> bool:
        referents, values = self._read()
        same = len(referents) == len(self._referents) and all(map(is_, referents, self._referents))
        return not (same and values == self._values)

    def _read(self) -> tuple[list[object], list[object]]:
        referents = gc.get_referents(*self._objects)
        for each in self._dicts:  # the garbage collector does not list keys that are text
            referents += dict.keys(each)
        return referents, list(map(_value, self._opaque))


def _value(thing: Any) -> object:
    """Return the changeable data that an object keeps in C, or None if it has none that can be read."""
    if isinstance(thing, random.Random) and not isinstance(thing, random.SystemRandom):
        return hash(thing.getstate())
    if isinstance(thing, count):
        return repr(thing)
    if (numpy := sys.modules.get("numpy.random")) and isinstance(
        thing, numpy.BitGenerator | numpy.RandomState
    ):
        import pickle

        return pickle.dumps(thing)
    with suppress(TypeError, ValueError, BufferError), memoryview(thing) as data:
        return None if data.readonly else zlib.crc32(data if data.c_contiguous else data.tobytes())
    return None


def _global_generators() -> Iterator[tuple[str, object]]:
    yield "random", random.random.__self__  # type: ignore[attr-defined]
    if numpy := sys.modules.get("numpy.random"):
        yield "numpy.random", numpy.random.__self__


def _own_modules() -> list[ModuleType]:
    """Return the main module, and those in the bot's folder that are not installed packages."""
    folder = os.path.join(os.getcwd(), "")
    return [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, ModuleType)
        and isinstance(file := vars(module).get("__file__"), str)
        and (name == "__main__" or (os.path.abspath(file).startswith(folder) and "site-packages" not in file))
    ]


def _reachable(modules: list[ModuleType]) -> dict[str, list[object]]:
    """Return the changeable objects that each global leads to, up to the modules and classes of libraries."""
    own = {module.__name__ for module in modules}
    seen = {id(vars(each)) for each in list(sys.modules.values()) if isinstance(each, ModuleType)}
    logger = getattr(sys.modules.get("logging"), "Logger", ModuleType)
    parts: dict[str, list[object]] = {}
    for module in modules:
        for name, value in vars(module).items():
            waiting = [] if name.startswith("__") else [value]
            while waiting:
                thing = waiting.pop()
                kind = type(thing)
                if (
                    kind in _CONSTANT
                    or id(thing) in seen
                    or issubclass(kind, (ModuleType, io.IOBase, logger))
                ):
                    continue
                seen.add(id(thing))
                if kind is _PURE_CACHE:
                    waiting.append(thing.__wrapped__)
                elif not issubclass(kind, type) or thing.__module__ in own:
                    waiting += gc.get_referents(thing)
                    if kind not in (tuple, frozenset):
                        parts.setdefault(f"something in `{name}`", []).append(thing)
    return parts
