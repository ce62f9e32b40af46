"""`match` and `tournament`, with real bots."""

import json
import textwrap

import pytest

from handfoot import Record, verify

# It plays as `random` does, and logs how many positions it was given at once.
BATCHER = """
    from handfoot_bot import Bot, run

    class Batcher(Bot):
        @classmethod
        def act_batch(cls, bots, views):
            print("positions", len(views))
            return [bot.rng.choice(view.legal) for bot, view in zip(bots, views)]

    run(Batcher)
"""


def test_a_round_robin_of_partnerships_is_rated_stored_and_verifiable(handfoot):
    flags = ("--games", 1, "--seed", "s", "--jobs", 1, "--time", 600, "--out", "run")
    played = handfoot("tournament", "random", "greedy", "steady", *flags, "--json")
    assert "\x1b" not in played.stdout + played.stderr
    results = json.loads(played.stdout)
    assert results == handfoot.json("report", "run")
    assert (results["format"], results["games"]) == (1, 6)
    assert results["standings"][-1]["name"] == "random"
    assert abs(sum(row["elo"] for row in results["standings"])) < 0.01

    records = handfoot.records("run")
    assert [record["game"] for record in records] == [1, 2, 3, 4, 5, 6]
    for first, second in zip(records[::2], records[1::2], strict=True):
        assert [each["deck"] for each in first["rounds"]] == [each["deck"] for each in second["rounds"]]
        assert first["seats"] == second["seats"][::-1]
    assert len({record["rounds"][0]["deck"] for record in records}) == 3

    wins = {row["name"]: 0 for row in results["standings"]}
    for record in map(Record.from_json, records):
        verify(record, "s")
        wins[record.seats[record.winner]] += 1
    assert wins == {row["name"]: row["wins"] for row in results["standings"]}

    exported = handfoot("export", "run", "--legal").stdout
    assert "6 games follow the rules" in handfoot("verify", "-", "--seed", "s", input=exported).stdout
    assert "game 1" in handfoot("verify", "-", "--seed", "other", input=exported, status=1).stderr


@pytest.mark.slow
def test_batches_and_jobs_change_no_record(handfoot):
    match = ("match", handfoot.write("batcher.py", BATCHER), "greedy", *handfoot.quick, "--seed", "s")
    handfoot(*match, "--games", 14, "--out", "plain")
    handfoot(*match, "--games", 14, "--out", "batched", "--batch", 4, "--jobs", 2)
    assert handfoot.records("batched") == handfoot.records("plain")

    def most_positions(run):
        lines = (handfoot.folder / run / "logs/batcher.log").read_text().splitlines()
        return max(int(line.split()[-1]) for line in lines if "positions" in line)

    assert (most_positions("plain"), most_positions("batched")) == (1, 4)


def test_a_repeated_name_gets_a_number_and_a_run_is_never_overwritten(handfoot):
    match = ("match", "greedy", "greedy", *handfoot.quick, "--games", 2, "--out", "run")
    results = handfoot.json(*match)
    assert {row["name"] for row in results["standings"]} == {"greedy", "greedy-2"}
    assert results["pairings"][0]["pentanomial"] == [0, 0, 1, 0, 0]

    records = handfoot.records("run")
    assert "resume" in handfoot(*match, status=2).stderr
    assert handfoot.records("run") == records


def test_a_resume_that_fails_leaves_the_run_as_it_was(handfoot):
    switch = handfoot.folder / "broken"
    fragile = handfoot.write("fragile.py", f"import os\nassert not os.path.exists({str(switch)!r})\n")
    with open(handfoot.folder / fragile, "a") as file:
        file.write(textwrap.dedent(BATCHER))
    flags = (*handfoot.quick, "--games", 2, "--no-adjust-luck", "--out", "run")
    before = handfoot.json("match", fragile, "greedy", *flags)

    longer = ("resume", "run", "--games", 5000, "--adjust-luck")
    assert "--jobs" in handfoot(*longer, "--jobs", 0, status=2).stderr
    assert "nonsense" in handfoot(*longer, "--cluster", "nonsense://x", status=2).stderr
    switch.touch()
    assert "AssertionError" in handfoot(*longer, status=1).stderr
    assert handfoot.json("report", "run") == before


def test_a_bots_helper_script_runs_whatever_its_run_bit(handfoot):
    handfoot.write("helped/bot.toml", 'run = ["python", "main.py"]\nbuild = ["sh", "-c", "./tools/write"]')
    handfoot.write("helped/tools/write", "#!/bin/sh\ncp draft.py main.py\n")
    handfoot.write("helped/draft.py", BATCHER)
    assert handfoot.json("match", "helped", "greedy", *handfoot.quick, "--games", 2)["games"] == 2
