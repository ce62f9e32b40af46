import tempfile
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def short_folder():
    """A TMPDIR that is short enough for the referee to use, so that bots work inside it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)
