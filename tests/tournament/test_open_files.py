"""With a low limit on open files, a run either plays properly or says what to raise."""

import json
import resource

import pytest


def _run(handfoot, limit, *arguments):
    run = handfoot.start(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
    )
    output, errors = run.communicate()
    return run.returncode, output, errors


@pytest.mark.parametrize("limit", [24, *(pytest.param(n, marks=pytest.mark.slow) for n in (16, 20, 32, 47))])
def test_too_low_a_limit_is_named_before_anything_is_played(handfoot, limit):
    status, _, errors = _run(handfoot, limit, "tournament", "random", "greedy", "--out", "run")
    assert status == 2
    assert f"The limit on open files is {limit}. Raise it with `ulimit -n" in errors
    assert not (handfoot.folder / "run").exists()


@pytest.mark.slow
@pytest.mark.parametrize("limit", [48, 72])
def test_a_low_limit_gives_fewer_tables_and_no_forfeit(handfoot, limit):
    bots = ("random", "greedy", "steady", "other=random")
    flags = ("--rules", handfoot.write("short.toml", "rounds = 1"), "--time", 600, "--jobs", 8, "--games", 2)
    status, output, errors = _run(handfoot, limit, "tournament", *bots, *flags, "--json")
    assert status == 0, errors
    assert "Playing at 1 table instead of 8" in errors
    assert json.loads(output)["games"] == 12
    assert not any(any(row["faults"].values()) for row in json.loads(output)["standings"])
