"""Train the evaluator's two networks: `python -m training`.

The weights replace those in the package, unless `--out` names another folder. A run that is stopped goes on
from its last checkpoint when the command is repeated.
"""

import argparse
import ctypes
import os
from pathlib import Path
from typing import Final

import jax

from training.examples import ExampleBuffer, as_network, build_library
from training.trainer import Schedule, train

PLAYER_SCHEDULE: Final = Schedule({2_400_000: 0, 3_600_000: 0.6, 4_275_000: 1})
LUCK_SCHEDULE: Final = Schedule({1_500_000: 0, 3_300_000: 0.6, 5_400_000: 1})
EARLY_PLAYER_SCHEDULE: Final = Schedule({100_000: 0})
"""The luck network first learns from this early player's games, so the two can be trained side by side."""
LAST_LUCK_SCHEDULE: Final = Schedule({5_400_000: 0.75, 6_200_000: 1})
LAST_EXPERT_SHARE: Final = 0.3
"""In the luck network's last stage, this share of the teams plays like `expert`, with the finished player."""

PLAYER_SEED: Final = 1
LUCK_SEED: Final = 2
PACKAGE: Final = Path(__file__).resolve().parent.parent / "engine" / "handfoot" / "native" / "evaluator"


def train_player(library: ctypes.CDLL, schedule: Schedule, checkpoint: Path) -> bytes:
    def fill(weights: bytes, iteration: int, decay: float, buffer: ExampleBuffer) -> None:
        library.fill_by_self_play(
            as_network(library, weights),
            ctypes.c_uint64(PLAYER_SEED),
            ctypes.c_uint64(iteration),
            ctypes.c_float(0.55 - 0.15 * decay),  # lambda
            ctypes.c_float(0.08 - 0.05 * decay),  # the share of moves that explore
            ctypes.byref(buffer),
        )

    return train(fill, schedule, checkpoint)


def train_luck(
    library: ctypes.CDLL, player: bytes, expert_share: float, schedule: Schedule, checkpoint: Path
) -> bytes:
    def fill(weights: bytes, iteration: int, decay: float, buffer: ExampleBuffer) -> None:
        library.fill_by_mixed_play(
            as_network(library, weights),
            as_network(library, player),
            ctypes.c_uint64(LUCK_SEED),
            ctypes.c_uint64(iteration),
            ctypes.c_float(expert_share),
            ctypes.byref(buffer),
        )

    return train(fill, schedule, checkpoint)


def start_jax_with_one_thread() -> None:
    """JAX starts a thread for each core that it sees, and their number can change how its sums round."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    jax.numpy.zeros(1).block_until_ready()
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), cores)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--checkpoints", type=Path, default=Path("runs/training"), metavar="FOLDER")
    parser.add_argument("--out", type=Path, default=PACKAGE, metavar="FOLDER")
    parser.add_argument("--only", choices=["player", "luck"], help="train just this network")
    parser.add_argument("--times", type=int, default=1, metavar="N", help="train N times as long")
    arguments = parser.parse_args()
    if arguments.times < 1:
        parser.error("--times must be 1 or more")
    folder: Path = arguments.checkpoints
    for path in (folder, arguments.out):
        path.mkdir(parents=True, exist_ok=True)
    start_jax_with_one_thread()
    library = build_library()

    early_player = folder / "early-player.weights"
    if not early_player.exists():
        early_player.write_bytes(train_player(library, EARLY_PLAYER_SCHEDULE, folder / "player.checkpoint"))
    if arguments.only != "luck":
        weights = train_player(library, PLAYER_SCHEDULE.longer(arguments.times), folder / "player.checkpoint")
        (arguments.out / "player.weights").write_bytes(weights)
    if arguments.only != "player":
        checkpoint = folder / "luck.checkpoint"
        train_luck(library, early_player.read_bytes(), 0, LUCK_SCHEDULE.longer(arguments.times), checkpoint)
        if not (player := arguments.out / "player.weights").exists():
            parser.exit(1, f"The last stage needs {player}. Train the player, and repeat this command.\n")
        schedule = LAST_LUCK_SCHEDULE.longer(arguments.times)
        weights = train_luck(library, player.read_bytes(), LAST_EXPERT_SHARE, schedule, checkpoint)
        (arguments.out / "luck.weights").write_bytes(weights)


if __name__ == "__main__":
    main()
