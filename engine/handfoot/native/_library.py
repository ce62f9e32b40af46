"""This module loads the compiled library, and declares the types of its functions."""

import ctypes
import sys
import zlib
from ctypes import POINTER, c_char_p, c_int, c_int32, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Final

from ._structs import (
    GamesOutputStruct,
    GameStruct,
    RngStruct,
    RulesStruct,
    SamplerStruct,
    ScorePartsStruct,
    StateStruct,
    ViewStruct,
)

SOURCES: Final = Path(__file__).with_name("src")
LIBRARY: Final = Path(__file__).with_name("handfoot.dll" if sys.platform == "win32" else "libhandfoot.so")


def _load() -> ctypes.CDLL:
    advice = "In a checkout, run `make native`. Otherwise install handfoot again."
    try:
        loaded = ctypes.CDLL(str(LIBRARY))
    except OSError as error:
        raise ImportError(f"handfoot's native core cannot be loaded: {error}. {advice}") from error
    # A library built from other headers may lay its structs out differently, and would corrupt memory.
    headers = b"".join(path.read_bytes() for path in sorted(SOURCES.glob("*.h")))
    if c_uint32.in_dll(loaded, "hf_headers_checksum").value != zlib.crc32(headers):
        raise ImportError(f"handfoot's native core was built from older sources. {advice}")
    return loaded


library: Final = _load()
STRUCTS_VERSION: Final = c_uint32.in_dll(library, "hf_headers_checksum").value
"""The bytes of a struct mean the same only to a library with the same number."""


def declare(name: str, result: Any, *arguments: Any, releases_gil: bool = False) -> Any:
    """Return a function of the library.

    Short calls keep the GIL. That is quicker, and two threads then cannot write to one struct at once.
    """
    prototype = ctypes.CFUNCTYPE if releases_gil else ctypes.PYFUNCTYPE
    return prototype(result, *arguments)((name, library))


_STATE, _VIEW, _SAMPLER, _RULES, _RNG, _GAMES, _OUTPUT = map(
    POINTER, (StateStruct, ViewStruct, SamplerStruct, RulesStruct, RngStruct, GameStruct, GamesOutputStruct)
)

hf_status_text: Final = declare("hf_status_text", c_char_p, c_int)
hf_rng_new: Final = declare("hf_rng_new", RngStruct, c_uint64, c_uint64)
hf_deal: Final = declare("hf_deal", c_int, _STATE, _RULES, c_char_p, c_int32, c_int32, c_int32, c_int32)
hf_to_act: Final = declare("hf_to_act", c_int, _STATE)
hf_apply: Final = declare("hf_apply", c_int, _STATE, c_int)
hf_score: Final = declare("hf_score", c_int32, _STATE, c_int)
hf_itemised_score: Final = declare("hf_itemised_score", ScorePartsStruct, _STATE, c_int)
hf_view_of: Final = declare("hf_view_of", c_int, _STATE, c_int, _VIEW)
hf_sampler_init: Final = declare("hf_sampler_init", c_int, _SAMPLER, _VIEW)
hf_sample: Final = declare("hf_sample", c_int, _SAMPLER, _RNG, _STATE)
hf_policy_action: Final = declare("hf_policy_action", c_int, _STATE, c_int, _RNG)
hf_play_out: Final = declare("hf_play_out", c_int32, _STATE, c_int, _RNG)
hf_encode: Final = declare("hf_encode", c_int, _STATE, c_int, c_void_p, c_void_p)
hf_rollouts: Final = declare(
    "hf_rollouts",
    c_int,
    _SAMPLER,
    c_char_p,
    c_int32,
    c_int,
    c_uint64,
    c_uint64,
    c_int32,
    c_void_p,
    releases_gil=True,
)
hf_expert_action: Final = declare("hf_expert_action", c_int, c_void_p, _STATE)
hf_expert_rollouts: Final = declare(
    "hf_expert_rollouts",
    c_int,
    *(c_void_p, _SAMPLER, c_char_p, c_int32, c_int32, c_uint64, c_uint64, c_int32, c_void_p),
    releases_gil=True,
)
hf_games_reset: Final = declare(
    "hf_games_reset", c_int, _GAMES, c_int32, _RULES, c_int, c_void_p, c_uint64, _OUTPUT, releases_gil=True
)
hf_games_step: Final = declare(
    "hf_games_step", c_int32, _GAMES, c_int32, c_void_p, c_void_p, _OUTPUT, releases_gil=True
)


def check(status: int) -> None:
    """Raise `ValueError` unless a function returned HF_OK."""
    if status:
        raise ValueError(hf_status_text(status).decode())
