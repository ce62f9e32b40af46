"""Train the evaluator's two networks: `python -m training`.

The weights replace those in the package, unless `--out` names another folder. A run that is stopped goes on
from its last checkpoint when the command is repeated.
"""

import argparse
import ctypes
import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Final

import jax

from training.examples import ExampleBuffer, as_network, build_library
from training.network import from_weights, initial_parameters, to_weights
from training.trainer import FillBuffer, Schedule, train

EXAMPLES: Final = {"player": 600_000_000, "luck": 500_000_000}
FROM_RANDOM_WEIGHTS: Final = {0: 0, 0.55: 0, 0.85: 0.6, 1: 1}
FROM_TRAINED_WEIGHTS: Final = {0: 1, 0.01: 0.6, 1: 1}
"""Trained weights start at a lower learning rate, which keeps most of what they know."""

PACKAGE: Final = Path(__file__).resolve().parent.parent / "engine" / "handfoot" / "native" / "evaluator"


def self_play(library: ctypes.CDLL) -> FillBuffer:
    def fill(weights: bytes, seed: int, iteration: int, decay: float, buffer: ExampleBuffer) -> None:
        library.fill_by_self_play(
            as_network(library, weights),
            ctypes.c_uint64(seed),
            ctypes.c_uint64(iteration),
            ctypes.c_float(0.55 - 0.15 * decay),  # lambda
            ctypes.c_float(0.08 - 0.05 * decay),  # the share of moves that explore
            ctypes.byref(buffer),
        )

    return fill


def mixed_play(library: ctypes.CDLL, player: bytes) -> FillBuffer:
    def fill(weights: bytes, seed: int, iteration: int, decay: float, buffer: ExampleBuffer) -> None:
        library.fill_by_mixed_play(
            as_network(library, weights),
            as_network(library, player),
            ctypes.c_uint64(seed),
            ctypes.c_uint64(iteration),
            ctypes.byref(buffer),
        )

    return fill


def start_jax_with_one_thread() -> None:
    """Start JAX on one core. It starts a thread for each core, and their number can change how sums round."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    jax.numpy.zeros(1).block_until_ready()
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), cores)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument(
        "--from",
        dest="start",
        type=Path,
        nargs="?",
        const=PACKAGE,
        metavar="FOLDER",
        help="start from the package's weights, or from those in FOLDER, instead of from random ones",
    )
    parser.add_argument(
        "--times", type=float, default=1, metavar="X", help="train X times as long, such as 0.1 or 4"
    )
    parser.add_argument("--only", choices=list(EXAMPLES), help="train just this network")
    parser.add_argument("--out", type=Path, default=PACKAGE, metavar="FOLDER", help="write the weights here")
    parser.add_argument(
        "--checkpoints",
        type=Path,
        default=Path("runs/training"),
        metavar="FOLDER",
        help="default: %(default)s",
    )
    return parser


def read_weights(parser: argparse.ArgumentParser, folder: Path, name: str) -> bytes:
    path = folder / f"{name}.weights"
    try:
        return to_weights(from_weights(path.read_bytes()))
    except (OSError, ValueError) as error:
        parser.error(f"cannot use {path}: {getattr(error, 'strerror', error)}")


def main() -> None:
    parser = make_parser()
    arguments = parser.parse_args()
    if not 0 < arguments.times < math.inf:
        parser.error("--times must be more than 0")
    start_jax_with_one_thread()
    names = [arguments.only] if arguments.only else list(EXAMPLES)
    if arguments.start:
        weights = {name: read_weights(parser, arguments.start, name) for name in names}
    else:
        weights = {name: to_weights(initial_parameters(seed)) for seed, name in enumerate(EXAMPLES)}
    if "player" not in names:
        weights["player"] = read_weights(parser, arguments.start or PACKAGE, "player")
    for folder in (arguments.checkpoints, arguments.out):
        folder.mkdir(parents=True, exist_ok=True)
    library = build_library()

    decay = FROM_TRAINED_WEIGHTS if arguments.start else FROM_RANDOM_WEIGHTS
    checkpoints = {name: arguments.checkpoints / f"{name}.checkpoint" for name in names}
    for name, checkpoint in checkpoints.items():
        fill = self_play(library) if name == "player" else mixed_play(library, weights["player"])
        schedule = Schedule(round(EXAMPLES[name] * arguments.times), decay)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as players:
            weights[name] = train(fill, schedule, weights[name], checkpoint, players)
        (arguments.out / f"{name}.weights").write_bytes(weights[name])
    for checkpoint in checkpoints.values():  # the next run must not take these for its own
        checkpoint.unlink()


if __name__ == "__main__":
    main()
