import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import require

TRAIN = Path(__file__).parents[2] / "examples" / "ppo" / "train.py"


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_the_example_trains_a_bot_that_passes_the_check_and_beats_greedy(handfoot):
    require(shutil.which("bwrap"), "bubblewrap")
    subprocess.run([sys.executable, TRAIN, handfoot.folder / "ppo"], check=True)
    handfoot("check", "ppo", "--sandbox")
    results = handfoot.json(
        "match", "ppo", "greedy", "--games", 100, "--seed", "ppo", "--time", 600, "--batch", 30
    )
    assert next(row for row in results["standings"] if row["name"] == "ppo")["wins"] > 50
