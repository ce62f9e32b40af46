import subprocess
import sys

from handfoot_harness.machine.scratch import scratch_folder

HOLDER = """
import pathlib, sys
from handfoot_harness.machine.scratch import scratch_folder
with scratch_folder(pathlib.Path(sys.argv[1])) as folder:
    (folder / "half a backup").touch()
    print(folder, flush=True)
    input()
"""


def test_a_scratch_folder_stays_while_its_process_lives_and_is_removed_after_a_kill(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], text=True, **pipes) as holder:
        held = tmp_path / holder.stdout.readline().strip()
        with scratch_folder(tmp_path):
            assert (held / "half a backup").exists()
        holder.kill()
    with scratch_folder(tmp_path):
        pass
    assert list(tmp_path.iterdir()) == []
