"""`tournament --same-deals`, with real bots."""

import json
import re
from collections import Counter

import pytest

# It plays at random, and prints an id for its process or its in-process copy in each game.
TELLER = """
    import secrets
    from handfoot_bot import Bot, run

    COPY = secrets.token_hex(8)

    class Teller(Bot):
        told = False

        def act(self, view):
            if not self.told:
                self.told = True
                print("copy", COPY, flush=True)
            return self.rng.choice(view.legal)

    run(Teller)
"""


def play_gauntlet(handfoot, *flags):
    bots = (handfoot.write("teller.py", TELLER), "a=greedy", "b=greedy")
    shared = ("--gauntlet", "--seed", "s", "--out", "run")
    return handfoot.json("tournament", *bots, *handfoot.quick, *shared, *flags)


def deals_seen(handfoot):
    """Return a copy of the gauntlet's first bot and a deal, for each of its games."""
    deal_of = {record["game"]: record["deal"] for record in handfoot.records("run")}
    log = (handfoot.folder / "run/logs/teller.log").read_text()
    seen = [
        (copy, deal_of[int(game)]) for game, copy in re.findall(r"game (\d+), seat \d ===\ncopy (\w+)", log)
    ]
    assert len(seen) == len(deal_of)
    return seen


@pytest.mark.slow
def test_a_gauntlet_on_the_same_deals_is_compared_resumed_verified_and_rated(handfoot):
    play_gauntlet(handfoot, "--games", 6, "--jobs", 1)
    seen = deals_seen(handfoot)
    assert len(set(seen)) == len(seen), "a process saw a deal twice"
    assert len({copy for copy, _ in seen}) == 4, "each side of each pairing needs one process, and no more"

    results = handfoot.json("resume", "run", "--games", 8, "--jobs", 1)
    records = handfoot.records("run")
    assert list(Counter(record["rounds"][0]["deck"] for record in records).values()) == [4] * 4
    assert set(Counter((record["pairing"], record["deal"]) for record in records).values()) == {2}
    first, second = results["pairings"]
    assert first == second | {"b": "a"} and first["margin_deals"] == 4
    assert [(one["a"], one["b"], one["deals"], one["margin"]) for one in results["comparisons"]] == [
        ("a", "b", 4, 0)
    ]

    exported = "".join(json.dumps(record) + "\n" for record in records)
    assert "16 games follow" in handfoot("verify", "-", "--seed", "s", input=exported).stdout
    games = handfoot("report", "run", "--csv", "--rows", "games").stdout
    rated = json.loads(handfoot("rate", "-", "--json", input=games).stdout)
    without_luck = [
        {key: value for key, value in one.items() if not key.startswith("adjusted_")}
        for one in results["comparisons"]
    ]
    assert (rated["standings"], rated["comparisons"]) == (results["standings"], without_luck)


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags", [("--jobs", 2), ("--jobs", 2, "--in-process"), ("--jobs", 2, "--cluster", "local")]
)
def test_no_copy_of_a_bot_sees_a_deal_twice_wherever_it_plays(handfoot, flags):
    results = play_gauntlet(handfoot, "--games", 20, "--adjust-luck", *flags)
    assert [(one["margin"], one["adjusted_margin"]) for one in results["comparisons"]] == [(0, 0)]
    seen = deals_seen(handfoot)
    assert len(set(seen)) == len(seen) == 40
