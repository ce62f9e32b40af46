"""This module lists what the harness needs from the bot kit, beyond its public names.

It is not public Python, and may change in any release.
"""

from ._load import LoadedBot, bind_class, load_copy
from ._manifest import MANIFEST_FILE, Manifest, find_any_case, read_manifest_file
from ._param_values import (
    VALUES_FILE,
    VALUES_SYNTAX,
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
    check_names,
    check_values,
    merge_declarations,
    read_declarations,
    value_text,
)
from ._shared_state import GUARD_PREFIX, GUARD_VARIABLE

__all__ = [
    "GUARD_PREFIX",
    "GUARD_VARIABLE",
    "LIST_VARIABLE",
    "MANIFEST_FILE",
    "VALUES_FILE",
    "VALUES_SYNTAX",
    "VALUES_VARIABLE",
    "LoadedBot",
    "Manifest",
    "Param",
    "ParamError",
    "ParamValue",
    "bind_class",
    "check_names",
    "check_values",
    "find_any_case",
    "load_copy",
    "merge_declarations",
    "read_declarations",
    "read_manifest_file",
    "read_stored_values",
    "split_values",
    "store_values",
    "value_text",
    "values_text",
    "variable_text",
]
