"""Declare a bot's parameters, and read and check the values that it is given."""

import math
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, Final, TypeVar, cast

ParamValue = bool | int | float | str
_Value = TypeVar("_Value", bool, int, float, str)

VALUES_VARIABLE: Final = "HANDFOOT_PARAMS"
LIST_VARIABLE: Final = "HANDFOOT_LIST_PARAMS"
"""When this is set, `run` prints it with the bot's parameters as JSON, and exits."""
MAX_PARAMS: Final = 100
MAX_TEXT_LENGTH: Final = 64
_MAX_NUMBER: Final = 2**53
"""JSON readers in other languages round larger integers."""
_SWITCHES: Final = {"true": True, "yes": True, "on": True, "1": True}
_SWITCHES.update({"false": False, "no": False, "off": False, "0": False})


class ParamError(ValueError):
    """A parameter is declared wrongly, or is given a value that it cannot have."""


@dataclass(frozen=True, slots=True)
class Param:
    """Describes one parameter. The type of its default is the type of all its values."""

    name: str
    default: ParamValue
    min: float | None = None
    max: float | None = None
    choices: tuple[ParamValue, ...] = ()
    _kind: type = field(init=False, repr=False)
    """This makes declarations with the defaults 1, 1.0 and True unequal."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "_kind", type(self.default))
        if not (isinstance(self.name, str) and is_param_name(self.name)):
            raise ParamError(
                f"{self.name!r:.80} cannot be a parameter's name. Use up to {MAX_TEXT_LENGTH} letters, "
                "digits and _, starting with a letter."
            )
        if problem := self._find_problem():
            raise ParamError(f"The parameter {self.name} is declared wrongly: {problem}.")

    def parse(self, given: ParamValue) -> ParamValue:
        """Return `given`, which may be text, as a value of this parameter, or raise `ParamError`."""
        value = self._convert(value_text(given))
        if value is None or not self._allows(value):
            raise ParamError(f"{self.name} must be {self.describe()}, not {value_text(given)!r:.80}.")
        return value

    def describe(self) -> str:
        """Return the allowed values in words, such as "a whole number from 0 to 12"."""
        if self.choices:
            return "one of " + ", ".join(map(value_text, self.choices))
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return "text without commas or colons"
        kind = "a whole number" if isinstance(self.default, int) else "a number"
        if self.min is not None and self.max is not None:
            return f"{kind} from {self.min} to {self.max}"
        if self.min is not None:
            return f"{kind} of at least {self.min}"
        return kind if self.max is None else f"{kind} of at most {self.max}"

    def to_table(self) -> dict[str, object]:
        """Return the declaration as it is written in bot.toml. `read_declarations` reads it."""
        table = {"default": self.default, "min": self.min, "max": self.max, "choices": self.choices or None}
        return {key: value for key, value in table.items() if value is not None}

    def _convert(self, text: str) -> ParamValue | None:
        if isinstance(self.default, bool):
            return _SWITCHES.get(text.lower())
        if isinstance(self.default, str):
            return text
        with suppress(ValueError, OverflowError):
            number = float(text)
            if isinstance(self.default, float):
                return number
            if number.is_integer():
                return int(number)
        return None

    def _allows(self, value: ParamValue) -> bool:
        if not is_param_value(value) or (self.choices and value not in self.choices):
            return False
        if isinstance(value, str):
            return True
        return (self.min is None or self.min <= value) and (self.max is None or value <= self.max)

    def _find_problem(self) -> str:
        kind = self._kind
        if not is_param_value(self.default):
            return "its default must be a number, true or false, or short text without commas or colons"
        limits = [limit for limit in (self.min, self.max) if limit is not None]
        if limits and (kind not in (int, float) or self.choices):
            return "min and max are for numbers, and do not go with choices"
        if not all(type(limit) in (int, float) and is_param_value(limit) for limit in limits):
            return "min and max must be numbers between -2**53 and 2**53. For no limit, leave one out"
        if kind is int and any(limit != int(limit) for limit in limits):
            return f"its default is a whole number, but its limits are not. Write {self.default}.0"
        kinds = (int, float) if kind is float else (kind,)
        if not all(type(choice) in kinds and is_param_value(choice) for choice in self.choices):
            return "its choices must have the type of its default, and contain no commas or colons"
        if not self._allows(self.default):
            return f"its default, {value_text(self.default)}, is not {self.describe()}"
        return ""


_declared: dict[str, Param] = {}
packages_with_params: Final[set[str]] = set()
"""These top-level modules called `param` while they were imported, so they may hold one bot's values."""


def param(
    name: str,
    default: _Value,
    *,
    min: float | None = None,
    max: float | None = None,
    choices: Sequence[_Value] | None = None,
) -> _Value:
    """Declare a parameter, and return the value that this bot was given, or else `default`.

    Call it while your modules are imported, before `run`. The type of `default` is the parameter's type.
    A value is set as `BOT:name=value`, and `handfoot tune` searches from `min` to `max` or among `choices`.
    Raise `ValueError` if the declaration is wrong, or the given value is not allowed.
    """
    if isinstance(choices, str):
        raise ParamError(f"The parameter {name} is declared wrongly: its choices must be a list.")
    default = cast(_Value, _plain(default))
    options = () if choices is None else tuple(map(_plain, choices))
    declared = Param(name, default, _plain(min), _plain(max), options)
    packages_with_params.update(_packages_being_imported())
    if _declared.setdefault(name, declared) != declared:
        raise ParamError(f"The parameter {name} is declared twice, in different ways.")
    if not (given := os.environ.get(VALUES_VARIABLE)):
        return default
    return cast(_Value, declared.parse(read_values(given, VALUES_VARIABLE).get(name, default)))


def _plain(value: Any) -> Any:
    """Return one of NumPy's numbers, booleans or strings as Python's own. Other values are unchanged."""
    return value.item() if getattr(value, "shape", None) == () else value


def _packages_being_imported() -> Iterator[str]:
    """Yield the top-level name of each module whose import is in progress below the main program."""
    frame: FrameType | None = sys._getframe()  # noqa: SLF001, because importing `inspect` is slow
    while frame and (name := frame.f_globals.get("__name__", "")) != "__main__":
        if frame.f_code.co_name == "<module>":
            yield name.partition(".")[0]
        frame = frame.f_back


def declared_params() -> dict[str, Param]:
    return dict(_declared)


@contextmanager
def collect_params() -> Iterator[dict[str, Param]]:
    """Within this block, `param` adds its declarations to the yielded dictionary alone."""
    global _declared
    outer, _declared = _declared, {}
    try:
        yield _declared
    finally:
        _declared = outer


def is_param_name(text: str) -> bool:
    return len(text) <= MAX_TEXT_LENGTH and bool(re.fullmatch(r"[A-Za-z]\w*", text, re.ASCII))


def is_param_value(value: object) -> bool:
    """Return whether the value can be written in `BOT:name=value`, and in JSON for any language."""
    if isinstance(value, str):
        is_plain = value.isprintable() and value == value.strip() and not {",", ":"} & set(value)
        return is_plain and len(value) <= MAX_TEXT_LENGTH
    return isinstance(value, int | float) and abs(value) < _MAX_NUMBER and not math.isnan(value)


def value_text(value: ParamValue) -> str:
    """Return a value as it is written in `BOT:name=value`."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def read_values(text: str | bytes, shown_as: str) -> dict[str, ParamValue]:
    """Read a JSON object of values. Error messages call it `shown_as`."""
    import json

    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ParamError(f"{shown_as} is not valid JSON in UTF-8 ({error}).") from None
    if not isinstance(values, dict) or len(values) > MAX_PARAMS:
        raise ParamError(
            f'{shown_as} must be a JSON object with up to {MAX_PARAMS} simple values, such as {{"risk": 2}}.'
        )
    for name, value in values.items():
        if not (is_param_name(name) and is_param_value(value)):
            raise ParamError(
                f"{shown_as} cannot set {name!r:.80}. A name has letters, digits and _. A value is a number, "
                "true or false, or short plain text without commas or colons."
            )
    return values


def read_declarations(table: object, settings: Collection[str] = ()) -> dict[str, Param]:
    """Read the `[params]` table of a bot.toml. `settings` are the keys that belong above that table."""
    if not isinstance(table, dict):
        raise ParamError(
            "[params] must be a table with lines such as: take_from = { default = 4, min = 0, max = 12 }"
        )
    if len(table) > MAX_PARAMS:
        raise ParamError(
            f"it declares {len(table):,} parameters, and the limit is {MAX_PARAMS}. Remove some."
        )
    declared = {}
    for name, entry in table.items():
        if not isinstance(entry, dict):
            if name.lower().replace("-", "_") in settings:
                raise ParamError(f"{name} is a setting of the bot. Move its line above [params].")
            raise ParamError(
                f"The parameter {name:.80} must be a table, as in {name:.80} = {{ default = 4 }}."
            )
        keys = {key.lower(): value for key, value in entry.items()}
        if len(keys) < len(entry):
            raise ParamError(f"The parameter {name:.80} has a key twice. Keep one of the two.")
        known = ("default", "min", "max", "choices")
        if (unknown := next((key for key in keys if key not in known), None)) is not None:
            raise ParamError(f"The parameter {name:.80} has no key {unknown!r:.80}. {_hint(unknown, known)}")
        choices = keys.pop("choices", [])
        if "default" not in keys or not isinstance(choices, list):
            raise ParamError(f"The parameter {name:.80} needs a default, and its choices must be a list.")
        declared[name] = Param(name, **keys, choices=tuple(choices))
    return declared


def merge_declarations(in_code: Mapping[str, Param], in_manifest: Mapping[str, Param]) -> dict[str, Param]:
    """Return all of a bot's parameters. Raise `ParamError` if its code and its bot.toml disagree on one."""
    for name, declared in in_code.items():
        if in_manifest.get(name, declared) != declared:
            raise ParamError(
                f"its code and its bot.toml declare the parameter {name} in different ways. "
                "Remove one of the two declarations, or make them equal."
            )
    return {**in_code, **in_manifest}


def check_values(values: Mapping[str, ParamValue], declared: Mapping[str, Param]) -> dict[str, ParamValue]:
    """Return the values in their declared types. Raise `ParamError` for an unknown name or a wrong value."""
    check_names(values, declared)
    return {name: declared[name].parse(value) for name, value in values.items()}


def check_names(names: Iterable[str], declared: Mapping[str, Param]) -> None:
    """Raise `ParamError` for a name that is not declared."""
    for name in names:
        if name not in declared:
            none = "It declares none: use `param`, or [params] in bot.toml."
            raise ParamError(f"it has no parameter {name!r}. {_hint(name, declared) if declared else none}")


def _hint(word: str, known: Iterable[str]) -> str:
    import difflib

    by_lower_case = {name.lower(): name for name in known}
    if matches := difflib.get_close_matches(word[:200].lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[matches[0]]!r}?"
    return f"Choose from: {', '.join(by_lower_case.values())}."
