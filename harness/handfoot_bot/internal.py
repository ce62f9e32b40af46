"""This module lists what the harness needs from the bot kit, beyond its public names.

It is not public Python, and may change in any release.
"""

from ._load import LoadedBot, load_copy
from ._param_values import (
    VALUES_FILE,
    read_stored_values,
    split_values,
    store_values,
    values_text,
    variable_text,
)
from ._params import (
    LIST_VARIABLE,
    VALUES_VARIABLE,
    Param,
    ParamError,
    ParamValue,
    check_values,
    read_declarations,
    value_text,
)
from ._run import MAX_GAMES, print_traceback

__all__ = [
    "LIST_VARIABLE",
    "MAX_GAMES",
    "VALUES_FILE",
    "VALUES_VARIABLE",
    "LoadedBot",
    "Param",
    "ParamError",
    "ParamValue",
    "check_values",
    "load_copy",
    "print_traceback",
    "read_declarations",
    "read_stored_values",
    "split_values",
    "store_values",
    "value_text",
    "values_text",
    "variable_text",
]
