"""This module loads the networks' weights."""

import ctypes
import os
import sys
import zlib
from array import array
from functools import cache
from pathlib import Path
from typing import Final

from .._library import declare

PLAYER_WEIGHTS: Final = Path(__file__).with_name("player.weights")
LUCK_WEIGHTS: Final = Path(__file__).with_name("luck.weights")

_CACHE_LINE: Final = 64
_hf_has_avx2: Final = declare("hf_has_avx2", ctypes.c_bool)
_hf_network_size: Final = declare("hf_network_size", ctypes.c_int32)


class EvaluatorOffError(RuntimeError):
    """HANDFOOT_NO_EVALUATOR is set, as a league does for the bots of its members."""


@cache
def network(path: Path, *, portable: bool = False) -> ctypes.Array[ctypes.c_char]:
    """Return an `hf_network` with the weights in a file. A portable one uses no AVX2 instruction."""
    if "HANDFOOT_NO_EVALUATOR" in os.environ:
        raise EvaluatorOffError(
            "The evaluator is switched off for this bot: the league does not let its members use it."
        )
    weights = path.read_bytes()
    use_avx2 = bytes(ctypes.c_int32(not portable and _hf_has_avx2()))
    size = _hf_network_size()
    if len(weights) + len(use_avx2) != size:
        raise ValueError(f"{path} does not fit this version's network. Install handfoot again.")
    numbers = array("f", weights)
    if sys.byteorder == "big":
        numbers.byteswap()
    # Vector loads are faster when no row of weights crosses a cache line.
    memory = ctypes.create_string_buffer(size + _CACHE_LINE)
    offset = -ctypes.addressof(memory) % _CACHE_LINE
    aligned: ctypes.Array[ctypes.c_char] = (ctypes.c_char * size).from_buffer(memory, offset)
    aligned.raw = numbers.tobytes() + use_avx2
    return aligned


@cache
def weights_version() -> str:
    """Return a short text that changes with the weights. Store it with any result that is kept."""
    return f"{zlib.crc32(PLAYER_WEIGHTS.read_bytes() + LUCK_WEIGHTS.read_bytes()):08x}"
