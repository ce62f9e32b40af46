"""Programs that were written against `load` of release 1.0.0 still work."""

import subprocess
import sys
import textwrap

import pytest

BOT = """
import cfg
from handfoot_bot import Bot, run

class Mine(Bot):
    def act(self, view):
        return cfg.X, open("weights.txt").read()

run(Mine)
"""
PROGRAMS = {
    "files are in the caller's folder": """
        assert load("p")().act(None) == (1, "caller")
    """,
    "the bot's folder is gone": """
        with tempfile.TemporaryDirectory() as folder:
            kind = load(shutil.copytree("p", folder + "/p"))
        assert kind().act(None) == (1, "caller")
    """,
    "the caller imported the module before": """
        sys.path.append("p")
        import cfg
        kind = load("p")
        cfg.X = 5
        assert kind().act(None)[0] == 5
    """,
    "the caller imports the module afterwards": """
        kinds = load("p"), load("p")
        import cfg
        cfg.X = 5
        assert [kind().act(None)[0] for kind in kinds] == [5, 5]
    """,
}


@pytest.mark.parametrize("case", PROGRAMS)
def test_a_program_shares_its_folder_and_modules_with_the_bot(tmp_path, case):
    (tmp_path / "p").mkdir()
    files = {"p/main.py": BOT, "p/cfg.py": "X = 1", "p/weights.txt": "bot", "weights.txt": "caller"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    program = "import shutil, sys, tempfile\nfrom handfoot_bot import load" + textwrap.dedent(PROGRAMS[case])
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
