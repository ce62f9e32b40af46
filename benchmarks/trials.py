"""Games in C that test the evaluator's weights, several times as fast as in Python.

The players make exactly the moves of `expert` and `steady`, which tests/training checks.
"""

import ctypes
import random
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from handfoot import Rules
from handfoot.internal import SETTINGS
from handfoot.native.internal import rules_struct
from training.examples import as_network, build_library

TRIAL = np.dtype([("turns", "f8", 10), ("claimed", "f8", 10), ("margin", "f8"), ("luck", "f8")])
"""The struct `trial` of training/trials.h."""
DEALS_PER_TASK = 10
STEADY = None
Player = Path | None
"""A file of the player's weights, or `STEADY`."""

library = cache(build_library)


def play(
    teams: tuple[Player, Player],
    rules: Rules,
    count: int,
    seed: str,
    quick: bool = False,
    luck: Path | None = None,
) -> np.ndarray:
    """Play one game on each of `count` deals. With `quick`, the quick player takes the place of `expert`."""
    first, second, of_luck = (path and as_network(library(), path.read_bytes()) for path in (*teams, luck))
    trials = np.zeros(count, TRIAL)
    play_trials = library().play_trials

    def play_from(deal: int) -> None:
        part = trials[deal : deal + DEALS_PER_TASK]
        play_trials(
            (ctypes.c_void_p * 2)(first, second),
            quick,
            of_luck,
            ctypes.byref(rules_struct(rules)),
            ctypes.c_uint64(1 << 40 | zlib.crc32(seed.encode())),  # the seeds of training have 32 bits
            deal,
            len(part),
            ctypes.c_void_p(part.ctypes.data),
        )

    with ThreadPoolExecutor() as threads:
        list(threads.map(play_from, range(0, count, DEALS_PER_TASK)))
    return trials


def match(
    a: Player, b: Player, rules: Rules, games: int, seed: str, quick: bool = False, luck: Path | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Play each deal twice with sides swapped. Return `a`'s score in percent, margin and luck by deal."""
    first, second = (play(teams, rules, games // 2, seed, quick, luck) for teams in ((a, b), (b, a)))
    scores = 50 + 25 * (np.sign(first["margin"]) - np.sign(second["margin"]))
    return scores, (first["margin"] - second["margin"]) / 2, (first["luck"] - second["luck"]) / 2


def errors_by_tenth(games: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return by how many points the chances in each tenth are too high, and the 95% intervals.

    A turn counts for both teams, so only the five upper tenths are returned. Each game is one sample.
    """
    errors = games["claimed"] - games["turns"] * (1 + np.sign(games["margin"]))[:, None] / 2
    errors, turns = errors[:, 5:] - errors[:, 4::-1], games["turns"][:, 5:] + games["turns"][:, 4::-1]
    counts = np.maximum(turns.sum(axis=0), 1)
    means = errors.sum(axis=0) / counts
    return 100 * means, 196 * np.sqrt(((errors - means * turns) ** 2).sum(axis=0)) / counts


def random_rule_sets(count: int, seed: str) -> dict[str, Rules]:
    """Return rule sets of three rounds, with each other setting drawn evenly from all that it allows."""
    rng = random.Random(seed)
    found: list[Rules] = []
    while len(found) < count:
        settings = {key: rng.choice(allowed) for key, allowed in SETTINGS.items()}
        thresholds = rng.choices(SETTINGS["thresholds"], k=rng.choice([0, 3]))
        with suppress(ValueError):  # too few cards for the deal
            found.append(Rules(**settings | {"rounds": 3, "thresholds": thresholds}))
    return {f"random rules {number}": rules for number, rules in enumerate(found, start=1)}
