"""Compile the C programs that play training games, and read the examples that they write."""

import ctypes
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Final

import numpy as np

RANKS: Final = 11
RANK_INPUTS: Final = 64
SETTING_INPUTS: Final = 32
CONTEXT_INPUTS: Final = 48
GENERAL_INPUTS: Final = 96
INPUT_ONE: Final = 32

_FIGURES: Final = (
    "baseline",
    "scale",
    "unit",
    "lead",
    "rounds_left",
    "round_margin",
    "target_points",
    "target_win",
)
EXAMPLE: Final = np.dtype(
    [
        ("ranks", "u1", (RANKS, RANK_INPUTS)),
        ("settings", "u1", SETTING_INPUTS),
        ("context", "u1", CONTEXT_INPUTS),
        ("general", "u1", GENERAL_INPUTS),
        *((name, "f4") for name in _FIGURES),
    ]
)
"""The struct `example` of examples.h."""

Batches = dict[str, np.ndarray]

_HERE: Final = Path(__file__).resolve().parent
_CORE: Final = _HERE.parent / "engine" / "handfoot" / "native" / "src"


class ExampleBuffer(ctypes.Structure):
    """The struct `example_buffer` of examples.h."""

    _fields_ = (
        ("examples", ctypes.c_void_p),
        ("capacity", ctypes.c_int32),
        ("count", ctypes.c_int32),
        ("rounds", ctypes.c_int32),
    )


def build_library() -> ctypes.CDLL:
    """Compile the native core together with the training programs, and load the result."""
    sources = sorted([*_CORE.glob("*.c"), *_HERE.glob("*.c")])
    flags = [
        "-std=c11",
        "-O3",
        "-march=native",
        "-flto=auto",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-fno-semantic-interposition",
    ]
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "libtraining.so")
        compiler = [os.environ.get("CC", "cc"), *flags, "-shared", "-fPIC", f"-I{_CORE}"]
        subprocess.run([*compiler, *sources, "-o", library], check=True)
        loaded = ctypes.CDLL(str(library))
    loaded.hf_has_avx2.restype = ctypes.c_bool
    return loaded


def as_network(library: ctypes.CDLL, weights: bytes) -> ctypes.c_void_p:
    """Return a pointer to an `hf_network` with these weights, aligned for fast vector loads."""
    contents = np.frombuffer(weights + np.int32(library.hf_has_avx2()).tobytes(), np.uint8)
    if len(contents) != library.hf_network_size():
        raise ValueError("training/network.py and evaluator_network.h disagree about the size of the network")
    memory = np.empty(len(contents) + 64, np.uint8)
    aligned = memory[-memory.ctypes.data % 64 :][: len(contents)]
    aligned[:] = contents
    return aligned.ctypes.data_as(ctypes.c_void_p)


def to_batches(examples: np.ndarray, size: int, rng: np.random.Generator) -> Batches:
    """Shuffle the examples, and return each field as an array whose first axis is the batch."""
    rows = examples.view(np.uint8).reshape(len(examples), -1)
    shuffled = rows.take(rng.permutation(len(examples)), axis=0).view(EXAMPLE).reshape(-1, size)
    batches = {name: shuffled[name] for name in EXAMPLE.names or ()}
    batches["ranks"] = batches["ranks"].swapaxes(1, 2)
    return {name: np.ascontiguousarray(field) for name, field in batches.items()}
