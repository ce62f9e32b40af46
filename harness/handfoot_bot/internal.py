"""This module lists what the harness needs from the bot kit, beyond its public names.

It is not public Python, and may change in any release.
"""

from ._load import LoadedBot, bind_class, load_copy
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
from ._sources import split_command
from ._text import (
    GUESSED_ENCODING,
    TextError,
    decode_text,
    likely_encodings,
    normalize_key,
    parse_toml,
    try_decode,
)

__all__ = [
    "GUESSED_ENCODING",
    "LIST_VARIABLE",
    "VALUES_FILE",
    "VALUES_SYNTAX",
    "VALUES_VARIABLE",
    "LoadedBot",
    "Param",
    "ParamError",
    "ParamValue",
    "TextError",
    "bind_class",
    "check_names",
    "check_values",
    "decode_text",
    "likely_encodings",
    "load_copy",
    "merge_declarations",
    "normalize_key",
    "parse_toml",
    "read_declarations",
    "read_stored_values",
    "split_command",
    "split_values",
    "store_values",
    "try_decode",
    "value_text",
    "values_text",
    "variable_text",
]
