"""Each way to install, into an empty environment outside the checkout, as a user who is not root."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.commands import require, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

CHECKOUT = Path(__file__).parents[2]
NOBODY = 65534
IS_ROOT = os.geteuid() == 0
# Root's own Python may lie where no other user can run it.
PYTHON = os.environ.get("HANDFOOT_TEST_PYTHON") or ("/usr/bin/python3" if IS_ROOT else sys.executable)
SEARCH = (
    "import handfoot.native; view = handfoot.View(hand=list(handfoot.Card));"
    "print(handfoot.native.rollouts(view, view.legal, 50))"
)
_QUICKER_PIP = {"PIP_COMPILE": "false"}  # Python then compiles only the modules that are used


class User:
    def __init__(self, home, folder, programs="/usr/local/bin:/usr/bin:/bin"):
        self.folder = folder
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("HANDFOOT_", "XDG_", "CC"))
        }
        self._options = {
            "cwd": folder,
            "env": kept | {"HOME": str(home), "PATH": f"{folder}/venv/bin:{programs}"} | _QUICKER_PIP,
            "text": True,
        } | ({"user": NOBODY, "group": NOBODY, "extra_groups": []} if IS_ROOT else {})

    def __call__(self, line):
        done = subprocess.run(["sh", "-ec", line], capture_output=True, **self._options)
        assert done.returncode == 0, f"{line}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    @contextmanager
    def serving(self, line):
        """Yields the address of the pages, as the command prints it."""
        with subprocess.Popen(line.split(), stdout=subprocess.PIPE, **self._options) as server:
            try:
                yield next(text.split()[-1] for text in server.stdout if "http://" in text)
            finally:
                server.terminate()


def page(url):
    return httpx.get(f"{url}/", trust_env=False, timeout=60).raise_for_status().text


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture(scope="module")
def home():
    """With a clone, and the wheel and the sdist that are built from it."""
    require(shutil.which("git") and (CHECKOUT / ".git").exists(), "a git checkout")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["git", "clone", "--quiet", "--no-hardlinks", CHECKOUT, f"{folder}/source"], check=True
        )
        if IS_ROOT:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", folder], check=True)
        User(folder, folder)(f"{PYTHON} -m venv venv; pip install -q build; python -m build -o dist source")
        yield Path(folder)


def new_user(home, *programs):
    return User(home, Path(User(home, home)("mktemp -d -p ~").strip()), *programs)


def install(user, source):
    """No dependency may need a compiler. Only handfoot itself may come as source."""
    as_source = ":none:" if source.endswith(".whl") else "handfoot"
    user(f"{PYTHON} -m venv venv; pip install -q --only-binary :all: --no-binary {as_source} {source}")


def test_the_wheel_plays_writes_a_bot_shows_pages_and_runs_a_league(home, programs_without_a_compiler):
    require(shutil.which("bwrap"), "bubblewrap")
    user = new_user(home, programs_without_a_compiler)
    install(user, "~/dist/*.whl")
    marks = {path.parent.name for path in user.folder.glob("venv/lib/*/site-packages/handfoot*/py.typed")}
    assert marks == {
        "handfoot",
        "handfoot_bot",
        "handfoot_files",
        "handfoot_harness",
        "handfoot_protocol",
        "handfoot_rl",
    }

    results = json.loads(
        user("handfoot tournament random greedy steady --games 2 --time 600 --out run --json")
    )
    assert results["games"] == 6
    assert not any(count for row in results["standings"] for count in row["faults"].values())
    assert "<svg" in user("handfoot report run --html -")
    user("handfoot new ada; cd ada; python -m unittest")
    check_core(user, built_by_zig=False)

    with user.serving("handfoot watch run --web") as web:
        wait_until(lambda: "steady" in page(web), 60)  # the pages open before the standings are read

    user("handfoot league init club")
    token = user("handfoot league invite club grace").strip()
    api = free_address()
    with user.serving(f"handfoot league serve club --listen {api} --web 127.0.0.1:0") as web:
        user(f"handfoot submit ada --league {api} --token {token}")

        def games_of_ada():
            rows = json.loads(user(f"handfoot standings --league {api} --json"))["standings"]
            return sum(row["games"] for row in rows if row["owner"] == "grace")

        wait_until(games_of_ada, 600)
        wait_until(lambda: "ada" in page(web), 60)


@pytest.fixture(scope="module")
def programs_without_a_compiler(home):
    """A folder for PATH with every program of the system, apart from compilers, assemblers and linkers."""
    folder = home / "programs"
    folder.mkdir()
    for program in Path("/usr/bin").iterdir():
        if not re.search(r"(^|-)(g?cc|[cg]\+\+|c[89]9|cpp|clang|tcc|as|ld|gold)($|[-.+])", program.name):
            (folder / program.name).symlink_to(program)
    new_user(home, folder)("for compiler in cc gcc clang; do ! command -v $compiler || exit 1; done")
    return folder


def test_a_git_url_installs_what_the_wheel_holds_without_a_compiler(home, programs_without_a_compiler):
    """The wheel itself was built from the source distribution, with a compiler."""
    user = new_user(home, programs_without_a_compiler)
    install(user, "git+file://$HOME/source")
    (packages,) = user.folder.glob("venv/lib/*/site-packages")
    with zipfile.ZipFile(*home.glob("dist/*.whl")) as wheel:
        for name in wheel.namelist():
            if ".dist-info/" not in name and not name.endswith(".so"):
                assert (packages / name).read_bytes() == wheel.read(name), name
    assert json.loads(user("handfoot match random greedy --games 2 --time 600 --json"))["games"] == 2
    check_core(user, built_by_zig=True)


def test_make_run_needs_no_c_compiler(home, programs_without_a_compiler):
    user = new_user(home, programs_without_a_compiler)
    user(f"git clone -q ~/source .; make run PYTHON={PYTHON}; ln -s .venv venv")
    check_core(user, built_by_zig=True)


def check_core(user, built_by_zig):
    assert user(f"python -c '{SEARCH}'") == searched_in_the_checkout()
    (library,) = user.folder.rglob("libhandfoot.so")
    assert (b"GCC:" not in library.read_bytes()) == built_by_zig


def searched_in_the_checkout():
    """Every compiler must give the same results."""
    return subprocess.run([sys.executable, "-c", SEARCH], capture_output=True, text=True, check=True).stdout
