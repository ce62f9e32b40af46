"""Give a bot the evaluator, or keep it from a bot or a build, as a league does for its members' bots.

A variable makes `evaluate` refuse with a plain message. In a sandbox, it also hides the networks' weights.
"""

import filecmp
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


def with_evaluator(launch: Launch) -> Launch:
    """Tell a bot where the weights are, for `hf_evaluator_load` in the C API."""
    return replace(launch, environment={**launch.environment, WEIGHTS_VARIABLE: str(PLAYER_WEIGHTS)})


def without_evaluator(launch: Launch) -> Launch:
    return replace(launch, environment={**launch.environment, NO_EVALUATOR_VARIABLE: "1"})


def find_weights(folder: Path) -> Path | None:
    """Return a file in the folder that is a copy of a network's weights, whatever it is called."""
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    for file in files:
        if not file.is_symlink() and any(filecmp.cmp(file, each, shallow=False) for each in WEIGHTS):
            return file.relative_to(folder)
    return None
