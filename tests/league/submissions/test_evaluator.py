"""Members' bots cannot use the evaluator, unless the league allows it or did when they were accepted."""

import pytest

from handfoot_harness.bots.sandbox.evaluator import WEIGHTS
from tests.commands import wait_until
from tests.league.leagues import MANIFEST, ServedLeague, bot, zipped

# It passes the check either way, and says in each game what it found.
CURIOUS = f"""
from handfoot import View
from handfoot.native.evaluator import evaluate
try:
    FOUND = evaluate(View(hand="45")) and "has the evaluator"
except RuntimeError:
    FOUND = "has no evaluator"
{bot().replace("    def act", "    def on_game_start(self): print(FOUND)" + chr(10) + "    def act")}
"""
MILESTONE = '[[milestones]]\nname = "hard"\nagainst = "expert"\nscore = 1\ngames = 2\n'


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("flags", [(), ("--trust-bots",)], ids=["sandbox", "trusted"])
def test_only_the_house_and_earlier_versions_have_the_evaluator(handfoot, flags):
    club = ServedLeague(handfoot, house='["expert"]', evaluator="true").serve(*flags)
    ada, bo = club.invite("ada"), club.invite("bo")
    assert club.submit(ada, "early.py", CURIOUS)[0].version == 1
    club.stop()
    settings = club.folder / "league.toml"
    settings.write_text(settings.read_text().replace("evaluator = true", "") + MILESTONE)
    club.serve(*flags)

    refused = handfoot("submit", "late=expert", "--league", club.address, "--token", bo, status=1)
    assert "late fails the check: evaluator." in refused.stdout + refused.stderr
    files = {"bot.toml": MANIFEST, "main.py": bot(), "data/mine.bin": WEIGHTS[0].read_bytes()}
    assert (
        "data/mine.bin is a copy of the evaluator's weights" in club.submit(bo, "late.zip", zipped(files))[1]
    )
    assert club.submit(bo, "late.py", CURIOUS)[0].version == 1
    wait_until(lambda: len(club.games()) == 6 and "Not decided" not in club.organise("grades").stderr, 300)
    club.organise("final", "--games", 2)

    assert not any(row.fault for row in club.games())
    for name, token, found in (("early", ada, "has the evaluator"), ("late", bo, "has no evaluator")):
        logs = handfoot("logs", name, "--league", club.address, "--token", token).stdout
        assert "of the milestones" in logs
        assert found in logs.partition("# Final 1 #")[2]
        assert {line for line in logs.splitlines() if line.startswith("has ")} == {found}
