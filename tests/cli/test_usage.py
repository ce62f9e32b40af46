import signal
import subprocess
import sys

import pytest

from handfoot_harness.bots.sources.samples import sample_folders
from tests.commands import wait_until

MATCH = ("match", "random", "greedy")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("match", "random", "gredy"), "Did you mean 'greedy'"),
        (("match", "human=random", "greedy"), "reserved"),
        (("tournament", "random"), "2 to"),
        ((*MATCH, "--games", 0), "--games"),
        ((*MATCH, "--jobs", 0), "--jobs"),
        ((*MATCH, "--batch", 9999), "--batch"),
        ((*MATCH, "--time", "fast"), "--time"),
        ((*MATCH, "--move-time", "nan"), "--move-time"),
        ((*MATCH, "--rules", "partner"), "partners"),
        ((*MATCH, "--anchor", "nobody=0"), "nobody"),
        ((*MATCH, "--sprt", "0,20", "--until-sure"), "Choose one"),
        (("resume", "nowhere"), "not a folder"),
        (("export", "."), "games.db"),
        (("verify", "nothing.jsonl"), "nothing.jsonl"),
    ],
)
def test_a_wrong_call_gets_one_message_and_leaves_no_run(handfoot, arguments, words):
    failed = handfoot(*arguments, status=2)
    assert words in failed.stderr
    assert "Traceback" not in failed.stderr
    assert not failed.stdout
    assert not list(handfoot.folder.glob("runs/*"))


def test_an_array_of_records_is_named_as_such(handfoot):
    assert "is a JSON array" in handfoot("verify", "-", input="[\n{}\n]", status=2).stderr


def test_a_closed_terminal_interrupts_a_run_as_ctrl_c_does(handfoot):
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may run under nohup
    run = handfoot.start(*MATCH, *handfoot.quick, "--games", 100_000, "--out", "run")
    signal.signal(signal.SIGHUP, inherited)
    wait_until((handfoot.folder / "run/games.db").exists)
    run.send_signal(signal.SIGHUP)
    run.communicate()
    assert run.returncode == 130


def test_bots_lists_every_sample_with_its_language(handfoot):
    rows = {line.split()[0]: line for line in handfoot("bots", env={"COLUMNS": "200"}).stdout.splitlines()}
    assert rows.keys() - {"Bot"} == sample_folders().keys()
    assert "Rust" in rows["greedy-rust"]


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("handfoot", {"grpc", "google", "numpy", "handfoot_bot", "handfoot_harness"}),
        ("handfoot_harness.api", {"grpc", "scipy"}),
        ("handfoot_harness.ratings.bradley_terry", {"scipy"}),
        ("handfoot_bot._client", {"grpc", "h2", "trio", "rich", "numpy", "handfoot_harness"}),
        ("handfoot_harness.cli.app", {"grpc", "trio", "rich", "numpy", "logging", "starlette", "handfoot"}),
    ],
)
def test_what_must_start_quickly_imports_nothing_heavy(module, unwanted):
    code = f"import sys; before = set(sys.modules); import {module}; print(*set(sys.modules) - before)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert module in loaded
    assert not unwanted & {name.partition(".")[0] for name in loaded}
