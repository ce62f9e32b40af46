"""Give a bot the evaluator, or keep it from a bot or a build, as a league does for its members' bots.

A variable makes `evaluate` refuse with a plain message. In a sandbox, it also hides the networks' weights.
"""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Final

import handfoot
from handfoot_harness.bots.processes.process import Launch

NO_EVALUATOR_VARIABLE: Final = "HANDFOOT_NO_EVALUATOR"
WEIGHTS_VARIABLE: Final = "HANDFOOT_WEIGHTS"
PLAYER_WEIGHTS: Final = Path(handfoot.__file__).resolve().parent / "native" / "evaluator" / "player.weights"
WEIGHTS: Final = sorted(PLAYER_WEIGHTS.parent.glob("*.weights"))
_EARLIER_WEIGHTS: Final = {
    (84_688, "c2331e2fb93cf1abea5c66ed8ab52130b9c62d2f1b15fb4cbc820638c6159000"),
    (84_688, "e3d14bf3f122a2b2e942609a3426385b89244931c0337b6ed995de5bcc6c6b05"),
}
"""The sizes and SHA-256 hashes of the weights of earlier releases, which play almost as well."""


def with_evaluator(launch: Launch) -> Launch:
    """Tell a bot where the weights are, for `hf_evaluator_load` in the C API."""
    return replace(launch, environment={**launch.environment, WEIGHTS_VARIABLE: str(PLAYER_WEIGHTS)})


def without_evaluator(launch: Launch) -> Launch:
    return replace(launch, environment={**launch.environment, NO_EVALUATOR_VARIABLE: "1"})


def find_weights(folder: Path) -> Path | None:
    """Return a file in the folder that is a copy of a network's weights, whatever it is called."""
    known = _EARLIER_WEIGHTS | {(each.stat().st_size, _hash(each)) for each in WEIGHTS}
    sizes = {size for size, _ in known}
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    for file in files:
        if (size := file.lstat().st_size) in sizes and (size, _hash(file)) in known:
            return file.relative_to(folder)
    return None


def _hash(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
